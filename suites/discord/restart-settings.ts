import { posix } from 'node:path';
import { toolTask } from '../../acp.ts';
import { type ChatTurn, type GatewayDriver, gatewayOf } from '../../experimental/discord.ts';
import { notOffered, quietPeriod, show, stringAt, withCause } from '../../experimental/layer.ts';
import { type Finding, marker, notApplicable, notVerified } from '../../layer.ts';
import { opening } from './conversation.ts';
import { startExtraGateway } from './extra-gateways.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';
import { findingsOf, judge } from './scripted-turns.ts';
import { identityOf } from './session.ts';
import { deployed } from './start.ts';

/** A mode in which a tool runs unasked, so that its loss shows. */
const UNASKED = /full|bypass|yolo/i;
const RESTARTS = { clean: 'a clean restart', kill: 'SIGKILL and a new start' } as const;

/** What a turn that writes a file shows of the session's settings. */
interface Effects {
  turn: ChatTurn;
  model: string | undefined;
  /** As the agent last stated it. */
  mode: string | undefined;
  wasAsked: boolean;
  wasWritten: boolean;
}

interface Restarts {
  effects: { hasMode: boolean; first: Effects; later: [string, Effects][] };
}

async function effectsOf(driver: GatewayDriver, thread?: string): Promise<Effects> {
  const { files, paths } = driver.prepared.environment;
  const path = posix.join(paths.workspace, `${marker('file').toLowerCase()}.txt`);
  const task = toolTask({ kind: 'write', path, content: 'written\n' }, 'allow');
  const expected = marker('reply');
  const turn = await driver.send({ ...task, expected, steps: [...task.steps.slice(0, 1), { say: expected }] }, thread);
  await driver.finish(turn);
  const methods = driver.log.since(turn.entry).map(({ acp }) => stringAt(acp?.message, 'method'));
  return {
    turn,
    model: turn.script?.requests.at(-1)?.model,
    mode: identityOf(turn).mode,
    wasAsked: methods.includes('session/request_permission'),
    wasWritten: (await files.read(path)) !== undefined,
  };
}

const restarting = defineScenario<Restarts>('restart-settings', 'restart.settings', async (context, record) => {
  const { target, adapter } = context;
  const { settings } = (await gatewayOf(context)).features.require('defaultOptions');
  if (target.model === 'live') throw stop(notApplicable('It needs control of the model, which is live.'));
  await context.observation(opening, 'real');
  const { models, modes } = (await context.observation(deployed, 'direct')).value ?? {};
  const others = models?.optionId ? models.values.filter((value) => value !== models.current) : [];
  const model =
    [target.selectModel?.select, adapter.model?.select].find((each) => each && others.includes(each)) ?? others[0];
  const mode = target.isolation.mode ?? modes?.values.find((value) => value !== modes.current && UNASKED.test(value));
  if (!models?.optionId || !model) throw stop(notOffered('The agent offers no second model as a config option.'));
  const hasMode = mode !== undefined && (adapter.capabilities ?? target.expect.capabilities).includes('configOptions');
  const values = { [models.optionId]: model, ...(hasMode && { [target.optionIds.mode ?? 'mode']: mode }) };

  const driver = await startExtraGateway(context, 'restart-settings', {
    setUp: () => ({ settings: [settings(values)] }),
  });
  await driver.run('restart-settings', async () => {
    const first = await effectsOf(driver);
    const later: [string, Effects][] = [];
    for (const how of first.turn.answered ? (['clean', 'kill'] as const) : []) {
      // An agent may save its session just after the response.
      await quietPeriod();
      driver.note(RESTARTS[how]);
      await driver.stop(how);
      await driver.start();
      later.push([RESTARTS[how], await effectsOf(driver, first.turn.thread)]);
    }
    record('effects', { hasMode, first, later });
  });
});

function changes(first: Effects, after: string, now: Effects): Finding[] {
  if (!now.turn.answered)
    return withCause(
      { explainedBy: ['restart.clean', 'restart.killed'] },
      now.turn.unanswered(`The message after ${after}`),
    );
  const findings = findingsOf(
    now.turn.proof,
    now.model !== first.model &&
      `After ${after}, the model request named ${show(now.model)} instead of ${show(first.model)}.`,
    now.wasAsked &&
      !first.wasAsked &&
      `After ${after}, a write needed permission, which it had not in the configured mode.`,
    now.wasWritten !== first.wasWritten &&
      `After ${after}, a write ${now.wasWritten ? 'worked' : 'was refused'}, unlike in the configured mode.`,
    now.mode !== undefined &&
      now.mode !== first.mode &&
      `After ${after}, the mode was ${show(now.mode)} instead of ${show(first.mode)}.`,
  );
  return withCause(SETTINGS_LOST, findings);
}

export const SETTINGS_LOST = { key: 'discord.settings-lost' };

export const restartSettings = defineTopic({
  scenarios: [restarting],
  checks: {
    'restart.settings': async ({ observation }) => {
      const { hasMode, first, later } = await observation(restarting, 'effects');
      if (!first.turn.answered) {
        const reason = `With another model and mode configured, the first turn did not complete. The thread shows ${first.turn.shown}.`;
        return notVerified(reason, 'Name a model that works in `selectModel`.', ...first.turn.proof);
      }
      const findings = later.flatMap(([after, now]) => changes(first, after, now));
      const reason = `After each restart, the model request named ${first.model}${hasMode ? ', and a write went as before' : ''}.`;
      return judge(
        findings,
        'Set the configured options after `session/load` too.',
        reason,
        later.at(-1)?.[1].turn ?? first.turn,
      );
    },
  },
});
