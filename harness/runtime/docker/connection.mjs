// Plain JavaScript, because the reaper loads it.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** @type {Map<string, import('dockerode')>} */
const clients = new Map();

/** A client for the engine at an address in the form of DOCKER_HOST. @param {string} address @returns {Promise<import('dockerode')>} */
export async function dockerAt(address) {
  const { default: Docker } = await import('dockerode');
  const client = clients.get(address) ?? new Docker(optionsFor(address));
  clients.set(address, client);
  return client;
}

/** @param {string} address @returns {import('dockerode').DockerOptions} */
export function optionsFor(address) {
  const socketPath = /^(?:unix|npipe):\/\/(.+)$/.exec(address)?.[1];
  // Dockerode fills in whatever is left out from DOCKER_HOST.
  if (socketPath) return { socketPath, host: undefined };
  const { hostname: host, port } = new URL(address);
  const { DOCKER_TLS_VERIFY, DOCKER_CERT_PATH = join(homedir(), '.docker') } = process.env;
  if (!DOCKER_TLS_VERIFY) return { protocol: 'http', host, port: port || 2375, socketPath: undefined };
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) => readFileSync(join(DOCKER_CERT_PATH, `${name}.pem`)));
  return { protocol: 'https', host, port: port || 2376, ca, cert, key, socketPath: undefined };
}

/** The HTTP status with which the engine refused a call. @param {unknown} error @returns {number | undefined} */
export function statusOf(error) {
  return /** @type {{ statusCode?: number } | undefined} */ (error)?.statusCode;
}

/** For `catch`: passes over these answers. @param {number[]} statuses @returns {(error: unknown) => undefined} */
export function unlessStatus(...statuses) {
  return (error) => {
    if (!statuses.includes(statusOf(error) ?? 0)) throw error;
  };
}

/** The engine's own words, without Dockerode's "(HTTP code 500) server error -". @param {unknown} error @returns {string} */
export function reasonOf(error) {
  const text = error instanceof Error ? error.message || String(/** @type {any} */ (error).code) : String(error);
  return text.replace(/^\(HTTP code \d+\) .*? - /, '').trim();
}
