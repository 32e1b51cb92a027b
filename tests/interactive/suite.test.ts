import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { REPO } from '../support/run-canary.ts';
import { CONTROL_IMAGE, needsTestBed } from '../support/test-bed.ts';
import { runInteractive } from './run.ts';

const LATER = ['read', 'write', 'command', 'deny-retry', 'cancel', 'cancel-command'];
const all = (ids, result) => Object.fromEntries(ids.map((id) => [id, result]));

/** A project whose target is the control agent, under an adapter with these changes. */
const withAdapter = (changes, target = {}) => ({
  config: { targets: { mine: { adapter: './mine.ts', ...target } } },
  files: {
    'mine.ts': `import control from ${JSON.stringify(join(REPO, 'adapters/control.ts'))};
      export default { ...control, name: 'mine', ${changes} };`,
  },
});

/** An agent that has only a CLI, reads whole lines, and shows its key. */
const PLAIN_CLI = `#!/usr/bin/env node
import { createInterface } from 'node:readline';
if (process.argv[2] === '--version') { console.log('plain 2.5.0'); process.exit(0); }
const key = process.env.OPENAI_API_KEY;
console.log('| key ' + key.slice(0, 9) + ' |\\n| ' + key.slice(9) + ' |');
for await (const content of createInterface({ input: process.stdin })) {
  const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] });
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body });
  console.log((await response.json()).choices[0].message.content);
}`;

describe.concurrent('the interactive layer', () => {
  test('passes on the control agent, and reports both sides', async ({ expect }) => {
    const run = await runInteractive();
    expect(run.unpassed(), run.reasons()).toEqual({ person: 'not-applicable' });
    expect(run.exitCode).toBe(0);
    expect(run.check('interactive.write').reason).toMatch(/^Works in both; a script chose/);

    const [table, screen] = run.row().sections;
    expect(table.rows).toHaveLength(9);
    expect(table.rows.find(([name]) => name === 'Deny, then retry')).toEqual([
      'Deny, then retry',
      expect.stringMatching(/^By a script: Worked. Permission: denied, then allowed. Workspace: added CANARY-FILE/),
      expect.stringMatching(/^Worked. Permission: denied, then allowed/),
      'Works in both',
    ]);
    expect(screen.text).toContain('control>');
  });

  test('passes in a pod', async (context) => {
    needsTestBed(context);
    const run = await runInteractive({ env: { CANARY_IMAGE: CONTROL_IMAGE } });
    context.expect(run.unpassed(), run.reasons()).toEqual({ person: 'not-applicable' });
  });

  test('gives an agent with no ACP its version and one turn, and redacts its screen', async ({ expect }) => {
    const run = await runInteractive({
      args: ['--project', 'acp'],
      config: { targets: { plain: { command: './plain.mjs', speaks: ['cli'] } } },
      files: { 'plain.mjs': PLAIN_CLI },
    });
    expect(run.unpassed(), run.reasons()).toEqual(all([...LATER, 'person'], 'not-applicable'));
    expect(run.check('interactive.version').reason).toContain('plain 2.5.0');
    expect(run.row('plain', 'acp').result).toBe('not-applicable');
    expect(run.exitCode).toBe(0);

    const files = readdirSync(run.out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const written = files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join('\n');
    expect(written).toContain('| key ');
    expect(written).not.toMatch(/canarykey|\| [0-9a-f]{12} \|/);
  });

  test('says what is missing for a CLI that is no chat, absent or not named', async ({ expect }) => {
    const adapter = (name, changes) => ({
      [`${name}.ts`]: withAdapter(`interactive: undefined, ${changes}`).files['mine.ts'],
    });
    const run = await runInteractive({
      config: {
        targets: Object.fromEntries(
          ['undescribed', 'absent', 'unnamed'].map((name) => [name, { adapter: `./${name}.ts` }]),
        ),
      },
      files: {
        ...adapter('undescribed', "cli: 'sleep'"),
        ...adapter('absent', "cli: 'no-such-cli'"),
        ...adapter('unnamed', 'cli: undefined'),
      },
    });
    expect(run.unpassed('undescribed')).toEqual({
      ...all(['turn', ...LATER], 'not-verified'),
      person: 'not-applicable',
    });
    expect(run.check('interactive.write', 'undescribed').advice).toContain('agent-canary interactive');
    expect(run.check('interactive.version', 'absent')).toMatchObject({
      result: 'not-verified',
      reason: expect.stringContaining('`no-such-cli`, is not on PATH'),
    });
    expect(run.row('unnamed').result).toBe('not-applicable');
  });
});
