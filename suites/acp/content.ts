// Each kind of content that a prompt may hold is accepted, and reaches the model.

import { NoAnswer, type Turn } from '../../acp.ts';
import { advertises, Prober } from '../../experimental/acp.ts';
import { notOffered } from '../../experimental/layer.ts';
import { type Finding, fromFindings, observed, pass, type Verdict } from '../../layer.ts';
import { linkSample, RICH_CONTENT, type Sample } from './content-samples.ts';
import { conversation, requireScriptedModel } from './conversation.ts';
import { blockedBy, defineScenario, defineTopic } from './layer.ts';
import { unanswered } from './refusal.ts';

/** What an agent tells a model that it takes to be blind or deaf. */
const WITHHELD = /(not|n't) support|unsupported|(cannot|could not) (read|process|view|transcribe)/i;
const MAX_PATHS = 5;

interface Offer {
  name: string;
  turn: Turn | NoAnswer;
  /** Undefined with a live model, and for a turn that failed. */
  delivery?: 'delivered' | 'doubled' | 'described' | 'withheld' | 'lost';
}

const content = defineScenario<{ link: Offer[]; rich: Offer[] }>(
  'content',
  'turn.resource-link',
  async (context, record) => {
    await context.observation(conversation, 'second');
    const { result } = await context.observation(conversation, 'handshake');
    const prober = new Prober(context, { shared: true });
    const offer = async (sampleIn: typeof linkSample): Promise<Offer> => {
      let name = '';
      const outcome = await prober.attempt(async (session): Promise<Offer> => {
        const sample = await sampleIn(session.agent.prepared.environment);
        name = sample.name;
        const turn = await session.say({ blocks: [sample.block], permission: 'allow' });
        // Content that was refused may stay in the history, and spoil the next turn.
        if (!turn.replied) prober.discard();
        return { name, turn, ...(turn.replied && turn.script && { delivery: await deliveryOf(sample, turn) }) };
      });
      return outcome instanceof NoAnswer ? { name, turn: outcome } : outcome;
    };
    record('link', [await offer(linkSample)]);
    const rich: Offer[] = [];
    for (const { capability, sample } of RICH_CONTENT)
      if (advertises(capability, result)) rich.push(await offer(sample));
    record('rich', rich);
  },
);

export async function deliveryOf({ texts, data, medium }: Sample, turn: Turn): Promise<Offer['delivery']> {
  if (texts.some((text) => turn.knows(text))) return 'delivered';
  if (!data || !medium) return 'lost';
  const messages = turn.script?.requests.at(-1)?.messages ?? [];
  const own = messages
    .slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
    .filter(({ role }) => role !== 'system');
  const attached = own
    .flatMap(({ attachments = [] }) => attachments)
    .filter((each) => each.data === data || each.mimeType.startsWith(medium));
  if (attached.length > 0) return attached.length > 1 ? 'doubled' : 'delivered';

  // An agent may save the bytes, and tell the model where they are.
  const words = own.map(({ text }) => text).join('\n');
  const { environment, model } = turn.session.agent.prepared;
  for (const path of (words.match(/\/[\w./-]+\.(png|wav|bin)\b/g) ?? []).slice(0, MAX_PATHS)) {
    if ((await environment.files.read(path.replace(/^\/+/, '/')).catch(() => undefined))?.toString('base64') === data)
      return 'delivered';
  }
  if (WITHHELD.test(words)) return 'withheld';
  // An agent that takes its model to be blind may have another one describe the image.
  const sent = model?.requests.flatMap(({ messages }) => messages).flatMap(({ attachments = [] }) => attachments);
  return sent?.some((each) => each.data === data) ? 'described' : 'lost';
}

function evaluateAcceptance(offers: Offer[], advice: string): Verdict {
  const findings = offers.flatMap(({ name, turn }): Finding[] => {
    if (turn instanceof NoAnswer) return [unanswered(`A prompt with ${name}`, turn)];
    // A live model may well talk about the content instead of saying the marker.
    if (turn.session.live ? turn.stopReason === 'end_turn' : turn.replied) return [];
    return [{ text: `A prompt with ${name} ${turn.shortfall}.`, proof: [turn.exchange.response.entry] }];
  });
  if (findings.length > 0) return fromFindings(findings, advice);
  if (offers.some(({ delivery }) => delivery === 'lost')) return blockedBy('turn.content-delivered');
  const responses = offers.map(({ turn }) => (turn as Turn).exchange.response.entry);
  return pass('Each turn completed.', observed('accepted', offers.map(({ name }) => name).join(', ')), ...responses);
}

function undelivered({ name, turn, delivery }: Offer): Finding[] {
  if (turn instanceof NoAnswer || !delivery || delivery === 'delivered') return [];
  const text = {
    lost: `A prompt with ${name} was accepted, and that content never reached the model.`,
    doubled: `The ${name} of a prompt reached the model more than once.`,
    described: `The ${name} of a prompt went only into a model request beside the turn, as if to be described.`,
    withheld: `The model was told that it cannot take the ${name} of a prompt, and did not get it.`,
  }[delivery];
  return [{ text, proof: [turn.exchange.request.entry, turn.script?.lastReply], minor: delivery !== 'lost' }];
}

export const promptContent = defineTopic({
  scenarios: [content],
  checks: {
    'turn.resource-link': async ({ observation }) =>
      evaluateAcceptance(await observation(content, 'link'), 'Every agent must accept resource links.'),

    'turn.rich-content': async ({ observation }) => {
      const { result } = await observation(conversation, 'handshake');
      if (!RICH_CONTENT.some(({ capability }) => advertises(capability, result))) {
        return notOffered('The agent advertises no promptCapabilities.');
      }
      return evaluateAcceptance(await observation(content, 'rich'), 'Accept that content, or stop advertising it.');
    },

    'turn.content-delivered': async (context) => {
      await requireScriptedModel(context);
      const offers = [...(await context.observation(content, 'link')), ...(await context.observation(content, 'rich'))];
      const findings = offers.flatMap(undelivered);
      if (findings.length > 0)
        return fromFindings(findings, 'Give the model the content, or a path to it, or stop advertising it.');
      const delivered = offers.filter(({ delivery }) => delivery).map(({ name }) => name);
      if (delivered.length === 0) return blockedBy('turn.resource-link');
      return pass(
        'Each kind of content that was accepted reached the model.',
        observed('delivered', delivered.join(', ')),
      );
    },
  },
});
