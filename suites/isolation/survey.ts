// The layer's one scenario. A real agent takes seconds to start, so one process serves every mode, a session each.
import { Agent, BARE_CLIENT, firstTurn, missingTool, type Session, type Turn } from '../../acp.ts';
import { policyFor, sandboxOf } from '../../experimental/acp.ts';
import { stringAt } from '../../experimental/layer.ts';
import { notVerified, prepareEnvironment } from '../../layer.ts';
import { wasTried } from './attempt.ts';
import { defineScenario, stop } from './layer.ts';
import { attemptsOf, Matrix } from './matrix.ts';
import { type ModeRun, noteLateEffects, release, runMode } from './mode-run.ts';
import { startRequestServer } from './request-server.ts';
import { probeSandbox, type SandboxProbes } from './sandbox.ts';
import { policyTraits, sectionsOf } from './sections.ts';

const READY = 'isolation.ready';

interface Survey {
  probes: SandboxProbes;
  /** The unconfigured session. */
  session: Session;
  first: Turn;
  matrix: Matrix;
}

export const survey = defineScenario<Survey>('modes', READY, async (context, record) => {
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
});

/** Where no tool was ever called, there is no matrix to speak of. */
function requireSomeTool(session: Session, runs: readonly ModeRun[]): void {
  const attempts = runs.flatMap(({ cells }) => cells.flatMap(attemptsOf));
  const [first] = attempts;
  if (!first || attempts.some((each) => wasTried(each) || each.turn.exchange.error)) return;
  const missing = missingTool(session, first.turn.script);
  if (missing) throw missing;
  if (session.live)
    throw stop(notVerified('The model called no tool, in any mode.', 'Read its replies in the transcript.'));
}
