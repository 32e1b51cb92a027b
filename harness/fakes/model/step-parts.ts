import type { CallPart, ReplyPart, ReplyStep, Step } from '../../config/model-script.ts';

export function isCallPart(part: ReplyPart | Step): part is CallPart {
  return 'tool' in part || 'call' in part || 'plan' in part || 'subagent' in part;
}

export function isReplyStep(step: Step): step is ReplyStep {
  return 'say' in step || 'reply' in step || isCallPart(step);
}

/** What a step sends, in order, whichever way it is written. */
export function partsOf(step: ReplyStep): ReplyPart[] {
  const reasoning = { think: step.think ?? '' };
  if ('reply' in step) return [reasoning, ...step.reply];
  return 'say' in step ? [reasoning, { say: step.say }] : [reasoning, { say: step.text ?? '' }, step];
}

export function callPartsOf(step: Step): CallPart[] {
  return isReplyStep(step) ? partsOf(step).filter(isCallPart) : [];
}

/** Whether one of the steps holds a reply open, or has a subagent that does. */
export function holdsReply(steps: readonly Step[]): boolean {
  return steps.some(
    (step) => 'hold' in step || callPartsOf(step).some((part) => 'subagent' in part && holdsReply(part.subagent)),
  );
}
