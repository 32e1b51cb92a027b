import { onTestFinished } from 'vitest';
import { sampleNode } from '../../canopy.ts';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { serve } from '../../harness/fakes/serve.ts';
import { packSchema } from '../../harness/layers/canopy/shadow/pack-schema.ts';
import { shadowSelftest } from '../../harness/layers/canopy/shadow/selftest.ts';
import { resolveSettings } from '../../harness/layers/canopy/shadow/settings.ts';
import { makeFolder } from '../support/run-canary.ts';

/** Gives a function that sends one request as an account. */
export function caller(url) {
  return async (account, method, path, body?) => {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { 'content-type': 'application/json', ...(account && { 'x-api-key': account.key }) },
      body: body && JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  };
}

/** Serves a fake until the test ends. */
export async function listening(node) {
  const served = await node.listen();
  onTestFinished(() => served.close());
  return { ...served, call: caller(served.url) };
}

/** Runs the self-test in this process. Every pack is checked against the schema. */
export async function packFor(options, root = makeFolder()) {
  const { pack } = await shadowSelftest(resolveSettings(options, root, {}), new Redactor());
  return packSchema.parse(pack);
}

/** The sample workspace on a socket, which the self-test takes for a live node. */
export async function liveNode(faults = []) {
  const sample = sampleNode('builder', faults);
  const served = await listening(sample.node);
  const root = makeFolder();
  const run = (options = {}) => {
    // Refills the rate limit.
    sample.node.clock.advance(5000);
    return packFor({ baseUrl: served.url, apiKey: sample.key, agentId: 'builder', ...options }, root);
  };
  return { ...sample, ...served, root, run };
}

/** The node, with some of its routes answered by the test. */
export async function altered(node, ...handlers) {
  const served = await serve([...handlers, ...node.handlers()]);
  onTestFinished(() => served.close());
  return { baseUrl: `http://127.0.0.1:${served.port}` };
}

export const ROUTED = { watchedChannelIds: ['general'], agentHandles: ['builder'] };

/** The checks with this result, leaving out the status itself. */
export function idsWith(pack, result) {
  return [...pack.acceptance_criteria, ...pack.further_checks]
    .filter((outcome) => outcome.result === result && outcome.id !== 'validation_status')
    .map(({ id }) => id);
}
