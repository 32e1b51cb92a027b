import type { AgentPrompt, GatewaySetup, GatewaySurroundings } from '../../experimental/discord.ts';
import { duration, quietPeriod } from '../../experimental/layer.ts';
import { type Finding, fromFindings, marker, observed, pass } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { defineScriptedScenario } from './scripted-gateway.ts';
import { findingsOf } from './scripted-turns.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const [DUE, OTHER_DAYS, OTHER_HOURS, ANSWER] = [marker('due'), marker('days'), marker('hours'), marker('answer')];

/** Jobs in a time zone other than UTC where it is midday, so that no day ends meanwhile. */
function jobs({ features, fake, agent }: GatewaySurroundings): GatewaySetup {
  const now = new Date();
  const offset = 12 - now.getUTCHours() || 3;
  // These zones are named with the opposite sign.
  const timezone = `Etc/GMT${offset > 0 ? '-' : '+'}${Math.abs(offset)}`;
  const local = new Date(now.getTime() + offset * HOUR_MS);
  const [hour, day] = [local.getUTCHours(), local.getUTCDay()];
  const allBut = (count: number, ...taken: number[]): string =>
    Array.from({ length: count }, (_, each) => each)
      .filter((each) => !taken.includes(each))
      .join(',');
  const schedules = {
    [OTHER_DAYS]: `* * * * ${allBut(7, day)}`,
    [OTHER_HOURS]: `* ${allBut(24, hour, hour + 1)} * * *`,
    [DUE]: `* ${hour},${hour + 1} * * ${day}`,
  };
  agent?.script(DUE, (prompt) => prompt.say(ANSWER).end());
  const all = Object.entries(schedules).map(([message, schedule]) => ({
    schedule,
    timezone,
    message,
    channelId: fake.channel.id,
  }));
  return { settings: [features.require('cron').settings(all)] };
}

const scheduled = defineScriptedScenario<{ fired: { prompt: AgentPrompt | undefined; findings: Finding[] } }>(
  'cron',
  'cron.fires',
  { needs: ['cron'], setUp: jobs },
  async (gateway, record, { target }) => {
    const { agent, chat } = gateway;
    const promptOf = (job: string): AgentPrompt | undefined => agent.prompts.find(({ text }) => text.includes(job));
    const answeredIn = (): string | undefined =>
      [...chat.threads(), chat.channelId].find((place) =>
        chat.messages(place).some(({ content }) => content.includes(ANSWER)),
      );
    const limitMs = MINUTE_MS + target.timeouts.grace;
    await gateway.until(() => agent.prompts.length > 0, limitMs);
    await gateway.soon(answeredIn);
    await quietPeriod();
    const [prompt, place] = [promptOf(DUE), answeredIn()];
    const findings = findingsOf(
      agent.prompts.map(({ entry }) => entry),
      !prompt && `A job for each minute of this hour and weekday did not run within ${duration(limitMs)}.`,
      prompt && !place && 'The job ran, and its answer was not posted.',
      place === chat.channelId &&
        gateway.features.require('cron').opensThread &&
        "The job's answer was posted in the channel, and not in a thread of its own.",
      promptOf(OTHER_DAYS) && 'A job for the other days of the week ran today.',
      promptOf(OTHER_HOURS) && 'A job for the other hours of the day, in its time zone, ran now.',
    );
    if (place && place !== chat.channelId) {
      const next = await gateway.say(place);
      const isApart = next.received.some(({ session }) => session !== prompt?.session);
      findings.push(
        ...next.unanswered("A message in the job's thread"),
        ...findingsOf(next.proof, isApart && "A message in the job's thread went to another session."),
      );
    }
    record('fired', { prompt, findings });
  },
);

export const cron = defineTopic({
  scenarios: [scheduled],
  checks: {
    'cron.fires': async ({ observation }) => {
      const { prompt, findings } = await observation(scheduled, 'fired');
      if (findings.length > 0)
        return fromFindings(findings, "Read a schedule as POSIX does, where Sunday is 0, in the job's time zone.");
      return pass(
        'Only the job that was due ran, and its answer was posted.',
        observed('answer', ANSWER),
        prompt?.entry,
      );
    },
  },
});
