import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';

const HEADER_BYTES = 12;
/** A target can make up any number of names. */
const MAX_NAMES = 1000;

/**
 * The name that a DNS query asks about, and the answer that there is no such name.
 * @param {Buffer} query @returns {{ name: string, answer: Buffer } | undefined}
 */
export function refuse(query) {
  const labels = [];
  let at = HEADER_BYTES;
  for (let size = query[at]; size !== 0; size = query[at]) {
    if (size === undefined || size > 63) return undefined;
    labels.push(query.toString('latin1', at + 1, at + 1 + size));
    at += size + 1;
  }
  // The root label, the type and the class end the question.
  if (query.length < at + 5) return undefined;
  const answer = Buffer.from(query.subarray(0, at + 5));
  // A response, with recursion available and the code NXDOMAIN, to one question and with no records.
  answer.set([0x81, 0x83, 0, 1, 0, 0, 0, 0, 0, 0], 2);
  return { name: labels.join('.').toLowerCase(), answer };
}

/** The pod's names. Its containers share one /etc/hosts and /etc/resolv.conf. */
export class Names {
  /** @type {Set<string>} */
  #refused = new Set();
  /** @type {Map<string, string>} */
  #addresses = new Map();

  /** Becomes the pod's only name server, and refuses every name. @returns {Promise<void>} */
  async seal() {
    const server = createSocket('udp4', (query, client) => {
      const refusal = refuse(query);
      if (!refusal) return;
      const { name, answer } = refusal;
      // A name in /etc/hosts is still asked about here, for its IPv6 address.
      const isOwn = ['', 'localhost', hostname()].includes(name) || this.#addresses.has(name) || name.endsWith('.arpa');
      if (!isOwn && this.#refused.size < MAX_NAMES) this.#refused.add(name);
      server.send(answer, client.port, client.address, () => {});
    });
    await once(server.bind(53, '127.0.0.1'), 'listening');
    writeFileSync('/etc/resolv.conf', 'nameserver 127.0.0.1\n');
    appendFileSync('/etc/hosts', `127.0.0.1 ${hostname()}\n`);
  }

  /** @returns {string[]} */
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
