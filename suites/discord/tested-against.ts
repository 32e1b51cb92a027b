// Says which agent each result stood on.
import type { Check, CheckContext, RunContext, Scenario } from '../../layer.ts';

const TITLE = 'Checks on the scripted agent';
/** What a scenario saw of the real agent before it fell back. */
const REAL_OBSERVATIONS: string[] = ['realMention', 'real'];

const alwaysScripted = new WeakSet<object>();
/** By run: the scenarios that fell back on the scripted agent, because the real one has no model. */
const fellBack = new WeakMap<object, Set<string>>();

export function onScriptedAgent<Observations>(scenario: Scenario<Observations>): Scenario<Observations> {
  alwaysScripted.add(scenario);
  return scenario;
}

export function noteFallback({ notes }: RunContext, scenario: string): void {
  fellBack.set(notes, new Set(fellBack.get(notes)).add(scenario));
}

function list({ notes }: RunContext, id: string): void {
  const section = notes.sections.find(({ title }) => title === TITLE);
  if (section?.kind === 'text') section.text = [...section.text.split('\n'), id].sort().join('\n');
  else notes.sections.unshift({ kind: 'text', title: TITLE, text: id });
}

function naming(id: string, check: Check): Check {
  return async (context) => {
    const consulted: { name: string }[] = [];
    const watch = <Read extends (scenario: never, ...rest: never[]) => unknown>(read: Read): Read =>
      ((scenario: never, ...rest: never[]) => {
        if (!REAL_OBSERVATIONS.includes(rest[0] ?? '')) consulted.push(scenario);
        return read(scenario, ...rest);
      }) as Read;
    const { observation, observationIfAny, observationUnless } = context;
    const watched: CheckContext = {
      ...context,
      observation: watch(observation),
      observationIfAny: watch(observationIfAny),
      observationUnless: watch(observationUnless),
    };
    const verdict = await check(watched);
    const isScripted = consulted.some(
      (each) => alwaysScripted.has(each) || fellBack.get(context.notes)?.has(each.name),
    );
    if (!isScripted || verdict.result === 'not-applicable' || verdict.result === 'not-verified') return verdict;
    list(context, id);
    return { ...verdict, reason: `${verdict.reason} Tested against the scripted agent.` };
  };
}

/** The same topic, whose results say so when they stood on the scripted agent. */
export function namingAgent<Topic extends { checks: Record<string, Check> }>(topic: Topic): Topic {
  const checks = Object.entries(topic.checks).map(([id, check]) => [id, naming(id, check)]);
  return { ...topic, checks: Object.fromEntries(checks) };
}
