// Joins named pipes to a port of the worker, and ends with its stdin. Usage: node pipe-host.mjs FOLDER PORT
// A worker thread cannot hold the pipes itself: it would close each descriptor again when it exits, whoever has it then.
import { connect } from 'node:net';
import { listenOnPipes } from '../named-pipes.mjs';

const [folder = '', port] = process.argv.slice(2);
const { script } = listenOnPipes(folder, () => connect({ port: Number(port), host: '127.0.0.1', noDelay: true }));
process.stdout.write(script);
process.stdin.resume().once('close', () => process.exit());
