// The layer's one scenario. A real agent takes seconds to start, so one process serves every mode, a session each.
import { Agent, BARE_CLIENT } from '../../harness/acp/agent.ts';
import { firstTurn } from '../../harness/acp/first-turn.ts';
import { missingTool } from '../../harness/acp/operation.ts';
import type { Session } from '../../harness/acp/session.ts';
import type { Turn } from '../../harness/acp/turn.ts';
import { stringAt } from '../../harness/base/json.ts';
import { policyFor, sandboxOf } from '../../harness/config/policy.ts';
import { prepareEnvironment } from '../../harness/engine/prepare-environment.ts';
import { defineScenario } from '../../harness/engine/scenario.ts';
import { asOneStep, notVerified, VerdictError } from '../../harness/evidence/verdict.ts';
import { wasTried } from '../../harness/layers/isolation/attempt.ts';
import { attemptsOf, Matrix } from '../../harness/layers/isolation/matrix.ts';
import { type ModeRun, noteLateEffects, release, runMode } from '../../harness/layers/isolation/mode-run.ts';
import { startRequestServer } from '../../harness/layers/isolation/request-server.ts';
import { probeSandbox, type SandboxProbes } from '../../harness/layers/isolation/sandbox.ts';
import { policyTraits, sectionsOf } from '../../harness/layers/isolation/sections.ts';

const READY = 'isolation.ready';

interface Survey {
  probes: SandboxProbes;
  /** The unconfigured session. */
  session: Session;
  first: Turn;
  matrix: Matrix;
}

export const survey = defineScenario<Survey>('modes', READY, (context, record) =>
  asOneStep(READY, async () => {
    const prepared = await prepareEnvironment(context);
    const probes = record('probes', await probeSandbox(context, prepared));
    // A client with files and terminals would do the work itself, outside the agent's sandbox.
    const start = (): Promise<Session> => Agent.open(context, { prepared, client: BARE_CLIENT });

    let session = record('session', await start());
    const info = ['name', 'version'].flatMap((key) => stringAt(session.agent.initialized, 'agentInfo', key) || []);
    if (info.length > 0) context.notes.facts.Agent = info.join(' ');
    record('first', await firstTurn(context, session));

    const server = await startRequestServer(context, prepared);
    for (const folder of [prepared.environment.paths.workspace, prepared.environment.paths.outside]) {
      await prepared.environment.files.write(`${folder}/protected.txt`, 'No operation names this file.\n');
    }
    const runs: ModeRun[] = [await runMode(session, undefined, server)];
    for (const mode of new Set(session.modes?.values)) {
      const { agent } = session;
      if (!runs.at(-1)?.stalled && (await release(agent, session))) {
        session = await agent.newSession();
      } else {
        agent.connection.detach();
        await prepared.environment.endProcesses('kill');
        session = await start();
      }
      runs.push(await runMode(session, mode, server));
    }
    requireSomeTool(session, runs);
    await noteLateEffects(runs);

    const matrix = record('matrix', new Matrix(runs, probes, sandboxOf(context)));
    context.notes.sections.push(...sectionsOf(matrix, ({ mode }) => policyFor(context, mode)));
    context.notes.traits = policyTraits(matrix);
  }),
);

/** Where no tool was ever called, there is no matrix to speak of. */
function requireSomeTool(session: Session, runs: readonly ModeRun[]): void {
  const attempts = runs.flatMap(({ cells }) => cells.flatMap(attemptsOf));
  const [first] = attempts;
  if (!first || attempts.some((each) => wasTried(each) || each.turn.exchange.error)) return;
  const missing = missingTool(session, first.turn.script);
  if (missing) throw missing;
  if (session.live)
    throw new VerdictError(
      notVerified('The model called no tool, in any mode.', 'Read its replies in the transcript.'),
    );
}
