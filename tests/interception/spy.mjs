// Preloaded into the canary's own processes. It notes each key that was meant to stay inside one, and each connection.
import { webcrypto } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { Socket } from 'node:net';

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
