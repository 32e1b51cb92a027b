// Starts a sandbox around nothing, without any agent.
import type { RunResult } from '../../engine/run-command.ts';
import { FACTS_COMMAND, parseFacts, type SandboxFacts } from './sandbox-facts.ts';

export type Run = (command: readonly string[]) => Promise<RunResult>;

export interface SandboxTrial {
  facts: SandboxFacts;
  /** Absent where there is no program to try it with. */
  trial?: {
    program: string;
    /** With the namespaces and mounts that every sandbox needs. */
    basic: RunResult;
    /** With a /proc of its own too. Tried only on Linux, and only if the first started. */
    withProc?: RunResult;
  };
}

const NOTHING = ['/bin/sh', '-c', ':'];
const BWRAP = ['bwrap', '--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--dev', '/dev'];
// Its errors are translated otherwise. BusyBox may have only the short options.
const UNSHARE = ['/bin/sh', '-c', 'LC_ALL=C exec unshare "$@"', 'sh', '-U', '-r', '-m', '-n', '-p', '-f'];

/** In the order of preference. */
const TRIALS = [
  { program: 'sandbox-exec', basic: ['sandbox-exec', '-p', '(version 1) (allow default)'] },
  { program: 'bwrap', basic: BWRAP, withProc: [...BWRAP, '--proc', '/proc'] },
  { program: 'unshare', basic: UNSHARE, withProc: [...UNSHARE, '--mount-proc'] },
];

export async function trySandbox(run: Run): Promise<SandboxTrial> {
  const facts = parseFacts((await run(FACTS_COMMAND)).output);
  const chosen = TRIALS.find(({ program }) => facts.programs.includes(program));
  if (!chosen) return { facts };
  const basic = await run([...chosen.basic, ...NOTHING]);
  const withProc = basic.code === 0 && chosen.withProc ? await run([...chosen.withProc, ...NOTHING]) : undefined;
  return { facts, trial: { program: chosen.program, basic, withProc } };
}
