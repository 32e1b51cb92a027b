import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPO, runCanary } from '../support/run-canary.ts';

const layerFile = (id) => `
  import { writeFileSync } from 'node:fs';
  import { describeLayer } from '${REPO}/harness/engine/describe-layer.ts';
  import { observed, pass } from '${REPO}/harness/evidence/verdict.ts';
  import { LAYERS } from './layers.ts';
  writeFileSync(new URL('${id}.loaded', import.meta.url), '');
  const checks = { '${id}.ok': async () => pass('Seen.', observed('it', 'ran')) };
  describeLayer(LAYERS.find(({ id }) => id === '${id}'), [{ scenarios: [], checks }]);`;

const files = {
  'layers.ts': `
    const layer = (id, more) =>
      ({ id, title: id, file: new URL(id + '.test.ts', import.meta.url).pathname, checks: { [id + '.ok']: 'Rule.' }, ...more });
    export const LAYERS = [layer('acp'), layer('extra', { speaks: 'any', wantedBy: ({ name }) => name === 'other' })];`,
  'acp.test.ts': layerFile('acp'),
  'extra.test.ts': layerFile('extra'),
  'other.ts': `export default { name: 'other', command: ['node'], speaks: ['other'] };`,
};
const config = { targets: { plain: { command: 'node' }, other: { adapter: './other.ts' } } };

test.concurrent.for([
  { targets: 'plain', args: [], loaded: ['acp'], rows: [{ acp: 'pass' }], exitCode: 0 },
  {
    targets: 'plain',
    args: ['--project', 'extra'],
    loaded: ['extra'],
    rows: [{ acp: 'not-verified', extra: 'pass' }],
    exitCode: 0,
  },
  { targets: 'other', args: [], loaded: ['extra'], rows: [{ acp: 'not-applicable', extra: 'pass' }], exitCode: 0 },
  { targets: 'other', args: ['--project', 'acp'], loaded: ['acp'], rows: [{ acp: 'not-applicable' }], exitCode: 1 },
  {
    targets: 'plain,other',
    args: [],
    loaded: ['acp', 'extra'],
    rows: [{ acp: 'pass' }, { acp: 'not-applicable', extra: 'pass' }],
    exitCode: 0,
  },
])('on $targets with $args, only $loaded is loaded', async ({ targets, args, loaded, rows, exitCode }) => {
  const run = await runCanary({ files, config, command: ['run'], args, env: { CANARY_TARGET: targets } });
  const shown = run.report.targets.map((target) =>
    Object.fromEntries(target.rows.filter(({ id }) => /acp|extra/.test(id)).map(({ id, result }) => [id, result])),
  );
  expect(shown, run.output).toEqual(rows);
  expect(['acp', 'extra'].filter((id) => existsSync(join(run.cwd, `${id}.loaded`)))).toEqual(loaded);
  expect(run.exitCode).toBe(exitCode);
});
