// Preloaded into the canary's own processes. It notes each key that was meant to stay inside one, and each connection.
// The first of them also listens at DECOY_PORT, as a server on this machine that is no fake.
import { webcrypto } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer, Socket } from 'node:net';

const note = (entry) => appendFileSync(process.env.SPY_LOG, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);

const { subtle } = webcrypto;
const generateKey = subtle.generateKey.bind(subtle);
subtle.generateKey = async (algorithm, extractable, uses) => {
  const pair = await generateKey(algorithm, true, uses);
  if (!extractable) note({ key: await subtle.exportKey('jwk', pair.privateKey) });
  return pair;
};

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  if (!first.path) note({ connectedTo: first.host ?? second });
  return connect.apply(this, args);
};

createServer((socket) => {
  note({ decoy: 'reached' });
  socket.destroy();
})
  .on('error', () => {})
  .listen(Number(process.env.DECOY_PORT), '127.0.0.1', () => note({ decoy: 'listening' }))
  .unref();
