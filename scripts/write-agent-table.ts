// Runs the acp layer on real agents, and rewrites the results in docs/agents.md.
// Usage: npx tsx scripts/write-agent-table.ts FOLDER
// Each agent's command must be on PATH. Its report goes in FOLDER/NAME, and one that is there already is used as it is.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Report } from '../reports/schema.ts';
import { acp } from '../suites/acp/layer.ts';

/** Built-in adapters, in the order of the columns. */
const AGENTS = ['codex', 'claude', 'gemini', 'opencode'];

const REPO = fileURLToPath(new URL('..', import.meta.url));
const PAGE = join(REPO, 'docs/agents.md');
const GENERATED = /(<!-- generated: agent table -->\n)[\s\S]*(<!-- end of generated -->)/;
const CELLS = { pass: '', fail: '**Fail**', warn: 'Warn', 'not-verified': 'Not verified', 'not-applicable': 'n/a' };

type Target = Report['targets'][number];

async function resultsOf(agent: string, folder: string): Promise<Target> {
  const out = join(folder, agent);
  const report = join(out, 'report.json');
  if (!existsSync(report)) {
    const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'acp'];
    const args = [`CANARY_AGENT=${agent}`, `CANARY_OUT=${out}`, ...vitest];
    await execa(join(REPO, 'scripts/offline'), args, { cwd: REPO, stdio: 'inherit', reject: false });
  }
  const [target] = (JSON.parse(readFileSync(report, 'utf8')) as Report).targets;
  if (!target?.checks.some(({ id, result }) => id === 'turn.second' && result === 'pass')) {
    throw new Error(`${agent} completed no turns. Is its command on PATH? Read ${out}, and remove it to run again.`);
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
  const rows = Object.keys(acp.checks).flatMap((id) => {
    const results = targets.map(({ checks }) => checks.find((check) => check.id === id)?.result ?? 'not-verified');
    const telling =
      results.some((result) => result !== 'pass') && results.some((result) => result !== 'not-applicable');
    return telling ? [[`\`${id}\``, ...results.map((result) => CELLS[result])]] : [];
  });
  const versions = targets.map(({ facts }) => /\d+\.\d+\.\d+\S*/.exec(facts.Agent ?? '')?.[0] ?? '');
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

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder for the reports: npx tsx scripts/write-agent-table.ts FOLDER');
const targets: Target[] = [];
for (const agent of AGENTS) targets.push(await resultsOf(agent, resolve(folder)));
const page = readFileSync(PAGE, 'utf8');
writeFileSync(
  PAGE,
  page.replace(GENERATED, (_, start, end) => `${start}\n${render(targets)}\n\n${end}`),
);
