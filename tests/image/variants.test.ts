import { expect, test } from 'vitest';
import control from '../../adapters/control.ts';
import { joinWords } from '../../harness/base/shell-words.ts';
import { adapterSchema } from '../../harness/config/adapter-schema.ts';
import { openab } from '../../presets/openab.ts';
import { runCanary } from '../support/run-canary.ts';
import { listed } from './images.ts';
import { startProvider } from './provider.ts';

const KEY = 'made-up-live-key';

test.for(openab.repository.variants.filter((name) => !(name in openab.repository.imageByVariant)))(
  '%s has an adapter',
  async (name) => {
    const { default: adapter } = await import(`../../adapters/${name}.ts`);
    expect(adapterSchema.parse(adapter).name).toBe(name);
    if (adapter.command)
      expect(Object.keys(adapter)).toEqual(expect.arrayContaining(['cli', 'authPaths', 'authCommand']));
  },
);

test('a variant with no scripted model gets every check that needs none, and the rest in live mode', async (context) => {
  const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: await startProvider(context, { key: KEY }) };
  const target = { adapter: 'kiro', command: joinWords(control.command), env, expect: { gatewayNeeds: 'openab' } };
  const config = { targets: { kiro: target } };

  const scripted = await runCanary({ config });
  expect(listed(scripted, 'kiro', ['fail', 'warn'], 'acp')).toEqual([]);
  expect(scripted.report.targets[0].facts['Agent adapter']).toMatch(/^Untried/);
  const modelless = [
    'init.responds',
    'session.new',
    'config.set',
    'error.unknown-method',
    'wire.stdout-clean',
    'gateway.options',
    'gateway.time-limits',
  ];
  for (const id of modelless) expect(scripted.check(id)).toMatchObject({ result: 'pass' });
  const open = scripted.report.targets[0].checks.filter(
    ({ layer, result }) => layer === 'acp' && result === 'not-verified',
  );
  expect(open.map(({ id }) => id)).toContain('turn.reply');
  expect(open.filter(({ gap }) => gap?.kind !== 'model')).toEqual([]);

  const live = await runCanary({ config, env: { CANARY_MODEL: 'live' }, args: ['-t', 'turn.(reply|second)$'] });
  expect([live.check('turn.reply').result, live.check('turn.second').result]).toEqual(['pass', 'pass']);
});
