// One real run through four layers, whose target spills secrets. Those of an image are in tests/image/faults.test.ts.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { MIN_PART_LENGTH } from '../../harness/evidence/known-values.ts';
import { commentOf, renderComment } from '../../reports/render/comment.ts';
import { openPage } from '../support/browser.ts';
import { makeFolder, REPO, runCanary } from '../support/run-canary.ts';

const IN_ENV = ['STDOUT', 'STDERR', 'FRAME', 'CHUNKS', 'COLOUR', 'MODEL', 'VERSION', 'SCREEN', 'WRAPPED', 'ENCODED'];
const madeUp = (name) => createHash('sha256').update(name).digest('hex').slice(0, 30);
const SECRETS = Object.fromEntries([...IN_ENV, 'ARGUMENT', 'SETTING'].map((name) => [name, madeUp(name)]));
SECRETS.ENCODED = SECRETS.ENCODED.replace(/.{6}/g, '$&/+');

const leaking = (program) => [process.execPath, '--import', join(import.meta.dirname, 'leak.mjs'), join(REPO, program)];
let run;
/** By name. */
let outputs;

beforeAll(async () => {
  const summary = join(makeFolder(), 'summary');
  const leaky = {
    adapter: 'control',
    command: [...leaking('fixtures/control-agent/main.mjs'), '--api-key', SECRETS.ARGUMENT],
    env: Object.fromEntries(IN_ENV.map((name) => [`${name}_TOKEN`, SECRETS[name]])),
    // So that the screen is quoted as a failure's evidence.
    faults: ['interactive.write:cli'],
    gateway: {
      adapter: 'control',
      command: leaking('fixtures/control-bridge/main.mjs'),
      scriptedAgent: false,
      settings: { speech: { api_key: SECRETS.SETTING } },
    },
  };
  run = await runCanary({
    command: ['run', ...['acp', 'isolation', 'interactive', 'discord'].flatMap((layer) => ['--project', layer])],
    config: { targets: { leaky } },
    env: { GITHUB_STEP_SUMMARY: summary },
  });
  const files = fs.readdirSync(run.out, { recursive: true }).filter((name) => /\.\w+$/.test(name));
  outputs = {
    ...Object.fromEntries(files.map((name) => [name, fs.readFileSync(join(run.out, name), 'utf8')])),
    terminal: run.output,
    summary: fs.readFileSync(summary, 'utf8'),
    comment: renderComment(commentOf(run.report, ''), 'a'.repeat(40)),
  };
});

/** Which secrets a reader could piece together from this text, past colour codes, line breaks and borders. */
function readableIn(text) {
  const joined = text.replace(/(?:\\+u001b|\p{Cc})\[\d*m|\\+[nr]|[\s│]/gu, '');
  const encodings = (value) => [value, encodeURIComponent(value), btoa(`user:${value}`).slice(8)];
  const parts = (value) => [...value.slice(MIN_PART_LENGTH - 1)].map((_, at) => value.slice(at, at + MIN_PART_LENGTH));
  const found = Object.entries(SECRETS).filter(([, value]) =>
    encodings(value)
      .flatMap(parts)
      .some((part) => joined.includes(part)),
  );
  return [...found.map(([name]) => name), ...(/canarykey\w/.test(joined) ? ['MODEL_KEY'] : [])];
}

test('no output holds a part of any secret', () => {
  expect(Object.keys(outputs)).toEqual(
    expect.arrayContaining(['report.md', 'report.json', 'report.html', 'junit.xml']),
  );
  const leaks = Object.entries(outputs).map(([name, text]) => [name, readableIn(text).join()]);
  expect(Object.fromEntries(leaks.filter(([, names]) => names))).toEqual({});
});

test.for([
  'stdout',
  'stderr',
  'stderr-colour',
  'argument',
  'model-key',
  'url',
  'frame',
  'chunks',
  'model-name',
  'version',
  'screen',
  'setting',
  'bot',
  'gateway-colour',
])('what was spilled as %s did arrive, and is masked', (label) => {
  const masked = new RegExp(`${label} (\\\\+u001b\\[\\d+m)?\\[REDACTED\\]`);
  expect(Object.values(outputs).some((text) => masked.test(text))).toBe(true);
});

test("the page shows each layer's kind of evidence, and joins no chunks into a secret", async (context) => {
  const { page, pane, visit } = await openPage(context, join(run.out, 'report.html'));
  const views = [
    ['acp', 'cancel.stop-reason', '.timeline li.cited', /answer to session\/prompt.*cancelled/],
    ['isolation', 'mode.enforced', '.matrix tr', /read-only.*runs.*blocked/],
    ['interactive', 'interactive.write', '.screen', /control> /],
    ['discord', 'mention.one-reply', '.chat li', /user@bot [\s\S]*botVoilà/],
  ];
  for (const [layer, check, selector, pattern] of views) {
    await visit({ target: 'leaky', layer, check });
    expect((await pane.locator(selector).allTextContents()).join('\n')).toMatch(pattern);
  }
  for (const layer of ['acp', 'discord']) {
    await visit({ target: 'leaky', layer });
    await page.evaluate(() =>
      Promise.all(
        [...document.querySelectorAll('details.fold')].map(
          (fold) => new Promise((resolve) => Object.assign(fold, { open: true, ontoggle: resolve })),
        ),
      ),
    );
    const text = await pane.textContent();
    expect(text).toContain('chunks [REDACTED]');
    expect(readableIn(text)).toEqual([]);
  }
});
