// Installs the real agents, runs the acp and isolation layers on each, and rewrites the results in docs/agents.md.
// Usage: npx tsx scripts/write-agent-table.ts FOLDER [AGENT ...]
// A report goes in FOLDER/AGENT, and one that is there already is used as it is. With names, it runs only those agents,
// and leaves the page alone.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { messageOf } from '../harness/base/errors.ts';
import type { Adapter } from '../harness/config/adapter.ts';
import { readReport } from '../reports/read-report.ts';
import { type AgentRun, agentTables, problemsOf, SWEPT_LAYERS } from './agent-table.ts';
import { REAL_AGENTS } from './real-agents.ts';

/** By built-in adapter, in the order of the tables. */
const INSTALLERS = new Map(
  Object.entries(REAL_AGENTS).flatMap(([pins, agents]) => agents.map((agent) => [agent, `install-${pins}`] as const)),
);

const REPO = fileURLToPath(new URL('..', import.meta.url));
const PAGE = join(REPO, 'docs/agents.md');
const GENERATED = /(<!-- generated: agent table -->\n)[\s\S]*(<!-- end of generated -->)/;

async function runOf(agent: string, out: string): Promise<AgentRun> {
  const file = join(out, 'report.json');
  if (!existsSync(file)) {
    const { stdout: bin } = await execa(join(REPO, `scripts/${INSTALLERS.get(agent)}`), { stderr: 'inherit' });
    const env = { PATH: bin + delimiter + process.env.PATH };
    const projects = SWEPT_LAYERS.map((layer) => `--project=${layer}`);
    const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...projects];
    const args = [`CANARY_AGENT=${agent}`, `CANARY_OUT=${out}`, ...vitest];
    await execa(join(REPO, 'scripts/offline'), args, { cwd: REPO, env, stdio: 'inherit', reject: false });
  }
  const { knownFailures = [] } = (await import(`../adapters/${agent}.ts`)).default as Adapter;
  return { agent, knownFailures, report: await readReport(file) };
}

const [folder, ...named] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder for the reports: npx tsx scripts/write-agent-table.ts FOLDER');
const known = [...INSTALLERS.keys()];
const stranger = named.find((agent) => !known.includes(agent));
if (stranger) throw new Error(`No script installs "${stranger}". Name any of ${known.join(', ')}.`);

const runs: AgentRun[] = [];
const problems: string[] = [];
for (const agent of named.length > 0 ? named : known) {
  try {
    const run = await runOf(agent, resolve(folder, agent));
    runs.push(run);
    problems.push(...problemsOf(run).map((problem) => `${agent}: ${problem}`));
  } catch (error) {
    problems.push(`${agent}: ${messageOf(error)}`);
  }
}

if (problems.length > 0) {
  const advice = `Read each agent's report in ${folder}. List a true defect in its adapter, or remove its report to run it again.`;
  process.stderr.write(`${problems.join('\n')}\n\n${advice}\n`);
  process.exitCode = 1;
} else if (named.length === 0) {
  const page = readFileSync(PAGE, 'utf8');
  writeFileSync(
    PAGE,
    page.replace(GENERATED, (_, start, end) => `${start}\n${agentTables(runs)}\n\n${end}`),
  );
}
