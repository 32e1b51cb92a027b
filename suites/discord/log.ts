import { GatewayDriver, regressionsIn, showsRegression, troubleIn } from '../../experimental/discord.ts';
import {
  type CauseKey,
  type CheckContext,
  type Finding,
  fromFindings,
  notApplicable,
  notVerified,
  observed,
  pass,
  type Scenario,
  type Verdict,
} from '../../layer.ts';
import { gatewayScenarios, opening } from './conversation.ts';
import { errors, exits, starts } from './failures.ts';
import { defineTopic } from './layer.ts';
import { LOAD_REFUSED } from './restart.ts';
import { plainGateway } from './scripted-gateway.ts';
import { deployed } from './start.ts';

/** A correct bot meets this refusal when someone else has started the thread first. */
const THREAD_EXISTS = 160004;
/** How Discord refuses a message that is too long. */
const TOO_LONG = '2000 or fewer';

function everyScenario({ observationIfAny }: CheckContext): Promise<unknown> {
  return Promise.all(
    [opening as Scenario<unknown>, ...gatewayScenarios].map((each) => observationIfAny(each, 'its end' as never)),
  );
}

/** The driver once every scenario has been played on it. */
async function afterEverything(context: CheckContext, which: 'working' | 'real' = 'working'): Promise<GatewayDriver> {
  const driver = await context.observation(opening, which);
  await everyScenario(context);
  return driver;
}

function scanned({ log }: GatewayDriver, reason: string): Verdict {
  if (log.overflow) return notVerified(`The log was read only in part. ${log.overflow}`, 'Lower its level.');
  if (log.lines.length === 0) return notVerified('The gateway printed nothing.', 'Have it log to stdout or stderr.');
  const provoked = log.lines.filter((line) => line.provoked).length;
  return pass(
    reason,
    observed('log', `${log.lines.length} lines, ${provoked} of them while errors were being provoked`),
  );
}

/** An error in the log that only records what another check is about. */
function causeOfLine({ chat, log, settings }: GatewayDriver, { proof: [entry] = [] }: Finding): CauseKey | undefined {
  if (entry && 'channel' in entry && showsRegression(entry, settings.regression))
    return { explainedBy: ['log.regression'] };
  if (log.calls.some(({ method, response }) => method === 'session/load' && response && response.entry === entry)) {
    return { explainedBy: [LOAD_REFUSED.key] };
  }
  // Each library words a refusal its own way, but keeps what Discord said of the field.
  const refusal = chat.fake?.calls.find(
    ({ error }) => error && entry?.text.includes(error.split(': ').at(-1) ?? error),
  );
  return refusal && { explainedBy: [refusal.path.includes(':token') ? 'models.menu' : 'gateway.requests'] };
}

export const log = defineTopic({
  scenarios: [],
  checks: {
    'gateway.requests': async (context) => {
      const isFake = (await context.observation(deployed, 'driver')).chat.fake;
      const fake = isFake && (await afterEverything(context)).chat.fake;
      if (!fake) return notApplicable("Real Discord does not show another client's requests.");
      const general = (path: string): string => path.replace(/\d{15,}/g, ':id');
      // The checks of the slash commands own the refusals of their answers.
      const refused = fake.calls.filter(
        ({ error, code, path }) => error && code !== THREAD_EXISTS && !path.includes(':token'),
      );
      const findings: Finding[] = [
        ...refused.map(({ method, path, code, error }) => ({
          text: `Discord refused ${method} ${general(path)} with ${code}: ${error}`,
          cause: error?.includes(TOO_LONG) ? { explainedBy: ['reply.long'] } : undefined,
        })),
        ...fake.connectionEvents
          .filter((event) => event.startsWith('refused'))
          .map((event) => ({ text: `Discord's WebSocket ${event}` })),
      ];
      for (const route of fake.unknownRoutes) {
        findings.push({
          text: `The fake does not know ${general(route)}, and answered 404. Real Discord may know it.`,
          minor: true,
        });
      }
      if (findings.length > 0) return fromFindings(findings, 'Find the request in the transcript, under `discord`.');
      return pass('Discord accepted every request.', observed('REST', `${fake.calls.length} requests`));
    },

    'log.regression': async (context) => {
      const { regression } = (await context.observation(deployed, 'driver')).settings;
      if (regression.length === 0) return notApplicable('The config names no regression in `gateway.regression`.');
      // The regression may be the very reason why nothing works, so it is looked for first.
      await everyScenario(context);
      const { log } = await context.observation(deployed, 'driver');
      const findings = regressionsIn(log, regression);
      if (findings.length > 0) return fromFindings(findings, 'The change has not fixed it in this build.');
      return scanned(await afterEverything(context, 'real'), `No line matches ${regression.join(' or ')}.`);
    },

    'log.no-crash': async ({ observation, everyKept }) => {
      await observation(plainGateway, 'gateway');
      const gateways = [...new Set(await everyKept(GatewayDriver, [errors, exits, starts]))];
      const findings = gateways.flatMap(({ log, chat }) =>
        log.lines.flatMap(({ level, text, entry }): Finding[] => {
          const what = text.includes(chat.token) ? 'holds the bot token' : level === 'fatal' && 'shows a crash';
          return what ? [{ text: `The log ${what}.`, proof: [entry], cause: { explainedBy: ['log.clean'] } }] : [];
        }),
      );
      if (findings.length > 0)
        return fromFindings(findings, 'Fix the crash, and keep the token out of error messages.');
      const lines = gateways.reduce((sum, { log }) => sum + log.lines.length, 0);
      if (lines === 0) return notVerified('The gateway printed nothing.', 'Have it log to stdout or stderr.');
      return pass(
        'No log shows a crash or the token.',
        observed('logs', `${lines} lines of ${gateways.length} gateways`),
      );
    },

    'log.clean': async (context) => {
      const driver = await afterEverything(context);
      const { log, adapter, settings, chat } = driver;
      const allowed = [...(adapter.harmless ?? []), ...settings.harmless];
      const findings = troubleIn(log, allowed).map(
        (finding): Finding => ({ ...finding, cause: causeOfLine(driver, finding) }),
      );
      const leak = log.lines.find(({ text }) => text.includes(chat.token));
      if (leak) findings.push({ text: 'The log holds the bot token.', proof: [leak.entry] });
      const advice = [
        findings.length > Number(Boolean(leak)) && 'Fix the cause, or list a harmless line in `gateway.harmless`.',
        leak && 'Keep the token out of the log. If it is a real one, reset it.',
      ];
      if (findings.length > 0) return fromFindings(findings, advice.filter(Boolean).join(' '));
      return scanned(driver, 'The log has no unexpected warning or error.');
    },
  },
});
