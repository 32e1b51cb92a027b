import { isCliOnly, OPERATIONS, operationsFor, requireCli } from '../../experimental/interactive.ts';
import { type Finding, fromFindings, notApplicable, notVerified, observed, pass } from '../../layer.ts';
import { classify } from './classify.ts';
import { blockedBy, defineTopic, type InteractiveCheck } from './layer.ts';
import { outcomeInCli } from './operations.ts';
import { overAcp, recorded } from './scenarios.ts';
import { personTable } from './tables.ts';

const AGAIN = 'Run `agent-canary interactive`.';

export const person = defineTopic({
  scenarios: [recorded],
  checks: {
    async 'interactive.person'(context) {
      const { observation, notes, target } = context;
      requireCli(context);
      const { record, stale } = await observation(recorded, 'found');
      if (stale) return notApplicable(`A person's record is not for this target, and is not used: ${stale}. ${AGAIN}`);
      if (!record) return notApplicable(`No person has recorded the steps. ${AGAIN}`);
      notes.sections.push(personTable(record));

      const findings: Finding[] = [];
      const [worked, open, reported]: [string[], string[], InteractiveCheck[]] = [[], [], []];
      for (const id of operationsFor(target)) {
        const outcome = record.operations[id];
        const { title } = OPERATIONS[id];
        if (outcome?.state === 'worked') worked.push(title);
        else if (!outcome || outcome.state === 'unknown') open.push(title);
        if (outcome?.state !== 'failed') continue;
        // One root cause is one failure, and the operation's own check may have this one already.
        if ((await outcomeInCli(context, id)).outcome.state === 'failed') reported.push(`interactive.${id}`);
        else {
          const { verdict } = classify(
            outcome,
            'a person',
            isCliOnly(target) ? undefined : await observation(overAcp, id),
          );
          findings.push(...(verdict.findings ?? []).map((each) => ({ ...each, text: `${title}: ${each.text}` })));
        }
      }

      if (findings.length > 0) return fromFindings(findings, "The script did not see this. Read the person's screens.");
      if (reported[0]) return blockedBy(reported[0]);
      if (open.length > 0) return notVerified(`The person's record has no result for: ${open.join('; ')}.`, AGAIN);
      const subject = Object.entries(record.subject).map((entry) => entry.join(': '));
      const screen = Object.values(record.operations)
        .flatMap(({ evidence }) => evidence)
        .at(-1);
      const reason = `A person chose, on ${record.recordedAt.slice(0, 10)}, and each step worked: ${worked.join('; ')}.`;
      return pass(reason, observed('the record is bound to', subject.join('\n')), screen);
    },
  },
});
