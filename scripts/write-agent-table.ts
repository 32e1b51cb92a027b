// Installs the real agents, runs the acp and isolation layers on each, and rewrites the results in docs/agents.md.
// Usage: npx tsx scripts/write-agent-table.ts FOLDER [AGENT ...]
// With no names it runs them all. A report goes in FOLDER/AGENT, and one that is there already is used as it is.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Report } from '../reports/schema.ts';
import { acp } from '../suites/acp/layer.ts';
import { isolation } from '../suites/isolation/layer.ts';
import { REAL_AGENTS } from './real-agents.ts';

/** By built-in adapter, in the order of the columns. */
const INSTALLERS = new Map(
  Object.entries(REAL_AGENTS).flatMap(([pins, agents]) => agents.map((agent) => [agent, `install-${pins}`] as const)),
);

const REPO = fileURLToPath(new URL('..', import.meta.url));
const PAGE = join(REPO, 'docs/agents.md');
const GENERATED = /(<!-- generated: agent table -->\n)[\s\S]*(<!-- end of generated -->)/;
const CELLS = { pass: '', fail: '**Fail**', warn: 'Warn', 'not-verified': 'Not verified', 'not-applicable': 'n/a' };

type Target = Report['targets'][number];

async function resultsOf(agent: string, folder: string): Promise<Target> {
  const out = join(folder, agent);
  const report = join(out, 'report.json');
  if (!existsSync(report)) {
    const { stdout: bin } = await execa(join(REPO, `scripts/${INSTALLERS.get(agent)}`), { stderr: 'inherit' });
    const env = { PATH: bin + delimiter + process.env.PATH };
    const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project=acp', '--project=isolation'];
    const args = [`CANARY_AGENT=${agent}`, `CANARY_OUT=${out}`, ...vitest];
    await execa(join(REPO, 'scripts/offline'), args, { cwd: REPO, env, stdio: 'inherit', reject: false });
  }
  const [target] = (JSON.parse(readFileSync(report, 'utf8')) as Report).targets;
  if (!target?.checks.some(({ id, result }) => id === 'turn.second' && result === 'pass')) {
    throw new Error(`${agent} completed no turns. Read ${out}, and remove it to run again.`);
  }
  const unknown = target.checks.filter(({ result, known }) => result === 'fail' && !known).map(({ id }) => id);
  if (unknown.length > 0) {
    throw new Error(`${agent} fails ${unknown.join(', ')}. Confirm each in ${out}, and list it in the adapter first.`);
  }
  return target;
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

function render(targets: Target[]): string {
  // A report that was there already may be of one layer only.
  const layers = [acp, isolation].filter(({ id }) =>
    targets.some(({ checks }) => checks.some(({ layer, result }) => layer === id && result !== 'not-verified')),
  );
  const rows = layers
    .flatMap(({ checks }) => Object.keys(checks))
    .flatMap((id) => {
      const results = targets.map(({ checks }) => checks.find((check) => check.id === id)?.result ?? 'not-verified');
      const telling =
        results.some((result) => result !== 'pass') && results.some((result) => result !== 'not-applicable');
      return telling ? [[`\`${id}\``, ...results.map((result) => CELLS[result])]] : [];
    });
  const versions = targets.map(
    ({ facts, versions }) => /\d+\.\d+\.\d+\S*/.exec(facts.Agent ?? '')?.[0] ?? versions?.cli ?? '',
  );
  const failures = targets.flatMap(({ name, checks }) =>
    checks
      .filter(({ result }) => result === 'fail')
      .flatMap(({ id, known = [] }) =>
        known.map(({ reason, versions = 'any' }) => [name, `\`${id}\``, `\`${versions}\``, reason]),
      ),
  );
  return [
    table(['Check', ...targets.map(({ name }, index) => `${name} ${versions[index]}`)], rows),
    table(['Agent', 'Fails', 'Known for', 'Why'], failures),
  ].join('\n\n');
}

const [folder, ...named] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder for the reports: npx tsx scripts/write-agent-table.ts FOLDER');
const known = [...INSTALLERS.keys()];
const stranger = named.find((agent) => !known.includes(agent));
if (stranger) throw new Error(`No script installs "${stranger}". Name any of ${known.join(', ')}.`);
const targets: Target[] = [];
for (const agent of named.length > 0 ? named : known) targets.push(await resultsOf(agent, resolve(folder)));
const page = readFileSync(PAGE, 'utf8');
writeFileSync(
  PAGE,
  page.replace(GENERATED, (_, start, end) => `${start}\n${render(targets)}\n\n${end}`),
);
