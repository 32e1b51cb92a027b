import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname } from 'node:os';

const HEADER_BYTES = 12;
const TYPE_A = 1;
/** The host name that an engine gives a container. On Podman, each container of a pod has its own. */
const CONTAINER_NAME = /^[\da-f]{12}$/;
export const RESOLV_CONF = 'nameserver 127.0.0.1\n';
/** A target can make up any number of names. */
const MAX_NAMES = 1000;
const ANY_HOST_ADDRESS = '127.0.2.1';

/**
 * The name that a DNS query asks about, and the answer: its address, or that there is no such name.
 * @param {Buffer} query @param {(name: string) => string | undefined} addressOf
 * @returns {{ name: string, answer: Buffer } | undefined}
 */
export function answerQuery(query, addressOf) {
  const labels = [];
  let at = HEADER_BYTES;
  for (let size = query[at]; size !== 0; size = query[at]) {
    if (size === undefined || size > 63) return undefined;
    labels.push(query.toString('latin1', at + 1, at + 1 + size));
    at += size + 1;
  }
  // The root label, the type and the class end the question.
  if (query.length < at + 5) return undefined;
  const name = labels.join('.').toLowerCase();
  const address = addressOf(name);
  // A pointer to the question's name, type A, class IN, no time to live, and four bytes.
  const record =
    address && query.readUInt16BE(at + 1) === TYPE_A
      ? [0xc0, HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, 0, 0, 4, ...address.split('.').map(Number)]
      : [];
  const answer = Buffer.concat([query.subarray(0, at + 5), Buffer.from(record)]);
  // A response to one question, with recursion available, and the code NXDOMAIN unless the name is ours.
  answer.set([0x81, address ? 0x80 : 0x83, 0, 1, 0, record.length > 0 ? 1 : 0, 0, 0, 0, 0], 2);
  return { name, answer };
}

/** The pod's names. Its containers share one /etc/hosts and /etc/resolv.conf, except in a sealed pod of Podman. */
export class Names {
  /** @type {Set<string>} */
  #refused = new Set();
  /** @type {Map<string, string>} */
  #addresses = new Map();
  /** @type {Promise<unknown> | undefined} */
  #anyHost;

  /** Becomes the pod's only name server, and refuses every name but those of the fakes. @returns {Promise<void>} */
  async seal() {
    /** @param {string} name */
    const known = (name) => (CONTAINER_NAME.test(name) ? '127.0.0.1' : this.#addresses.get(name));
    const server = createSocket('udp4', (query, client) => {
      const answered = answerQuery(query, (name) => known(name) ?? this.#anyHostAddress(name));
      if (!answered) return;
      const { name, answer } = answered;
      const isOwn = ['', 'localhost', hostname()].includes(name) || known(name) || name.endsWith('.arpa');
      if (!isOwn && this.#refused.size < MAX_NAMES) this.#refused.add(name);
      server.send(answer, client.port, client.address, () => {});
    });
    await once(server.bind(53, '127.0.0.1'), 'listening');
    writeFileSync('/etc/resolv.conf', RESOLV_CONF);
    appendFileSync('/etc/hosts', `127.0.0.1 ${hostname()}\n`);
  }

  /**
   * From now on every other name leads to one address. The first caller's listener gets the connections to its port 443.
   * @param {(socket: import('node:net').Socket) => void} listener @returns {Promise<unknown>}
   */
  answerAll(listener) {
    const options = { allowHalfOpen: true, noDelay: true };
    this.#anyHost ??= once(createServer(options, listener).listen(443, ANY_HOST_ADDRESS), 'listening');
    return this.#anyHost;
  }

  /** @param {string} name @returns {string | undefined} */
  #anyHostAddress(name) {
    return this.#anyHost && name.includes('.') && !name.endsWith('.arpa') ? ANY_HOST_ADDRESS : undefined;
  }

  /** The names that were asked for, other than those of the fakes. @returns {string[]} */
  refused() {
    return [...this.#refused].sort();
  }

  /** Gives a name a loopback address of its own, so that several can use port 443. @param {string} name @returns {string} */
  addressOf(name) {
    let address = this.#addresses.get(name);
    if (!address) {
      address = `127.0.1.${this.#addresses.size + 2}`;
      appendFileSync('/etc/hosts', `${address} ${name}\n`);
      this.#addresses.set(name, address);
    }
    return address;
  }
}
