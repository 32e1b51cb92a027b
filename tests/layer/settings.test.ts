import { expect, test } from 'vitest';
import { LayerSections } from '../../harness/plan/layer-sections.ts';
import { chooseLayers } from '../../harness/vitest/choose-layers.ts';

const deploy = {
  id: 'deploy',
  file: 'index.ts',
  checks: {},
  settings: (z) => ({
    region: z.enum(['eu', 'us']),
    retries: z.int().min(0).default(2),
    apiKey: z.string().startsWith('dk-').optional(),
    extra: z.unknown().optional(),
  }),
};
const acp = { id: 'acp', file: 'index.ts', checks: {} };

async function settingsOf(config, layers = [acp, deploy]) {
  const sections = await LayerSections.load({ file: 'canary.config.ts', ...config }, layers);
  return sections.resolve('a', config.targets?.a?.layers);
}
const shared = (section) => ({ layers: { deploy: section } });

test.for([
  [shared({ region: 'eu' }), { region: 'eu', retries: 2 }],
  [{ targets: { a: shared({ region: 'us' }) } }, { region: 'us', retries: 2 }],
  [
    { ...shared({ region: 'eu', retries: 5 }), targets: { a: shared({ region: 'us', retries: undefined }) } },
    { region: 'us', retries: 5 },
  ],
])("each key is the target's, or else the top-level one, or else the default: %j", async ([config, expected]) => {
  expect(await settingsOf(config)).toEqual({ deploy: expected });
});

test.for([
  [shared({ region: 'eu', retries: '2' }), 'canary.config.ts: layers.deploy.retries is "2". It must be a number.'],
  [shared({ regoin: 'eu' }), 'layers.deploy.regoin is not a known key. Did you mean "region"?'],
  [shared({ region: 'e', retries: -1 }), /has 2 mistakes:\n.*region is "e".*eu, us\.\n.*retries is -1\. Too small/],
  [{}, 'canary.config.ts, for the target a: layers.deploy.region is missing. Choose from: eu, us.'],
  [{ ...shared({ region: 'eu' }), targets: { b: shared({ retries: 0.5 }) } }, 'targets.b.layers.deploy.retries is 0.5'],
  [{ layers: { deplyo: {} } }, 'layers.deplyo names no layer that has settings. Did you mean "deploy"?'],
  [{ layers: { acp: {} } }, 'layers.acp names no layer that has settings. Choose from: deploy.'],
  [shared({ region: 'eu', extra: () => {} }), "layers.deploy cannot be sent to the layer's worker"],
])('the mistake in %j is named', async ([config, message]) => {
  await expect(settingsOf(config)).rejects.toThrow(message);
});

test('a section with no layer says how to add one', async () => {
  await expect(settingsOf(shared({}), [acp])).rejects.toThrow('pass it to canary({ layers })');
});

test('a secret that is refused is not quoted', async () => {
  const { message } = await settingsOf(shared({ apiKey: 'made-up-wrong-value' })).catch((error) => error);
  expect(message).toContain('layers.deploy.apiKey is');
  expect(message).not.toContain('made-up-wrong-value');
});

test('a list replaces the built-in layers, and a function can add to them', () => {
  const ids = (layers) => chooseLayers({ layers }, [acp]).map(({ id }) => id);
  expect(ids([deploy])).toEqual(['deploy']);
  expect(ids((builtIn) => [...builtIn, deploy])).toEqual(['acp', 'deploy']);
});

test.for([
  [{ layers: deploy }, '`layers` must be a list'],
  [{ layers: [deploy, deploy] }, 'layers[1].id is "deploy", which another row has'],
  [{ layers: [undefined] }, 'layers[0].id is'],
  [{ layers: [{ ...deploy, file: 'gone.ts' }] }, 'gone.ts, which is not a file'],
  [{ layers: [{ id: 'rules', file: 'index.ts' }] }, 'layers[0] has no `checks`'],
  [{ suites: [deploy] }, 'suites[0] is a layer'],
])('canary(%j) is refused', ([choice, message]) => {
  expect(() => chooseLayers(choice, [acp])).toThrow(message);
});
