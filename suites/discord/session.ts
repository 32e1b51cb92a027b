import { modelsOf, modesOf } from '../../experimental/acp.ts';
import type { ChatTurn } from '../../experimental/discord.ts';
import { show, stringAt } from '../../experimental/layer.ts';
import { fromFindings, notVerified, observed, pass, type Verdict } from '../../layer.ts';
import { noAgentProcess } from './agent-processes.ts';
import { opening } from './conversation.ts';
import { defineTopic } from './layer.ts';
import { deployed } from './start.ts';

const ASPECTS = ['agent', 'model', 'mode'] as const;
type Identity = Partial<Record<(typeof ASPECTS)[number], string>>;

export function noAcpInLog(): Verdict {
  const advice = "Give the gateway's adapter a `readLog` that finds the ACP messages, and a log level that shows them.";
  return notVerified("The gateway's log does not show its ACP exchange.", advice);
}

/** What the session was when its first prompt came: as it opened, and then as the gateway set it. */
export function identityOf({ driver, entry, prompts }: ChatTurn): Identity {
  const { optionIds } = driver.context.target;
  const identity: Identity = {};
  const setUp = driver.log.callsSince(entry).filter((call) => call.entry.line < (prompts[0]?.entry.line ?? 0));
  for (const { method, params, response } of setUp) {
    if (!response || response.error) continue;
    const { result } = response;
    const set = (name: string, key: string): string | undefined =>
      method === name ? stringAt(params, key) : undefined;
    identity.agent = stringAt(result, 'agentInfo', 'name') ?? identity.agent;
    identity.model =
      set('session/set_model', 'modelId') ?? modelsOf(result, optionIds.model)?.current ?? identity.model;
    identity.mode = set('session/set_mode', 'modeId') ?? modesOf(result, optionIds.mode)?.current ?? identity.mode;
  }
  return identity;
}

export const session = defineTopic({
  scenarios: [],
  checks: {
    'thread.expected-session': async ({ observation, notes }) => {
      const { settings, log } = await observation(opening, 'real');
      const mention = await observation(opening, 'mention');
      if (mention.prompts.length === 0) return noAcpInLog();
      const { value: direct } = await observation(deployed, 'direct');
      const own: Identity = direct
        ? {
            agent: stringAt(direct.agent.initialized, 'agentInfo', 'name'),
            model: direct.models?.current,
            mode: direct.modes?.current,
          }
        : {};
      const found = identityOf(mention);
      const expected = { ...own, ...settings.expect };
      const judged = ASPECTS.filter((aspect) => expected[aspect] !== undefined);
      const summary = ASPECTS.map((aspect) => `${aspect} ${found[aspect] ?? 'not stated'}`).join(', ');
      notes.facts['Session behind the gateway'] = summary;
      if (judged.length === 0) {
        const reason = `Started directly, the agent states no name, model or mode to compare with. The session has ${summary}.`;
        return notVerified(reason, 'Say what to expect in `gateway.expect`.');
      }
      const proof = log
        .callsSince(mention.entry)
        .filter(({ entry }) => entry.line < (mention.prompts[0]?.entry.line ?? 0))
        .map(({ response }) => response?.entry);
      const findings = judged
        .filter((aspect) => found[aspect] !== expected[aspect])
        .map((aspect) => {
          const source = settings.expect[aspect] ? 'the config expects' : 'started directly it has';
          return {
            text: `The session's ${aspect} is ${show(found[aspect])}, but ${source} ${show(expected[aspect])}.`,
            proof,
          };
        });
      if (findings.length === 0) return pass(`The session has ${summary}.`, observed('session', summary), ...proof);
      return fromFindings(findings, "Check the gateway's settings. If this is meant, say so in `gateway.expect`.");
    },

    'token.hidden': async ({ observation }) => {
      const { chat, log, prepared } = await observation(opening, 'working');
      const words = await observation(opening, 'agentStart');
      const variables = words.flatMap((word) => /^(\w+)=/.exec(word)?.[1] ?? []);
      const holders = words
        .filter((word) => word.includes(chat.token))
        .map((word) => /^(\w+)=/.exec(word)?.[1] ?? 'an argument');
      const holdsIt = (value: unknown): boolean => JSON.stringify(value ?? '').includes(chat.token);
      const findings = [
        ...holders.map((name) => ({ text: `The agent's process has the bot token in ${name}.` })),
        ...log.calls
          .filter(({ params }) => holdsIt(params))
          .map(({ method, entry }) => ({ text: `The bot token is in ${method}.`, proof: [entry] })),
        ...(prepared.model?.requests.some(holdsIt) ? [{ text: 'The bot token reached the model.' }] : []),
      ];
      if (findings.length > 0)
        return fromFindings(findings, "Clear the agent's environment, and pass on only what it needs.");
      if (variables.length === 0) throw noAgentProcess();
      return pass(
        "The agent's processes and prompts do not hold the token.",
        observed("names of the agent's variables", [...new Set(variables)].join(' ')),
      );
    },
  },
});
