// What a failed check showed, in a form that the same defect has in every run.
import { symptomTemplate } from '../harness/config/symptom-template.ts';
import { type CheckRecord, MAX_FINDINGS } from '../harness/evidence/records.ts';

const ID_IN_FRAME = /"(?:sessionId|toolCallId|terminalId|messageId)\\?": ?\\?"([\w-]+)\\?"/g;

/** The findings that make it fail, without those that only warn. `isComplete` is false if the record could not hold all. */
export function breachesOf({ findings, reason, breaches }: CheckRecord): { texts: string[]; isComplete: boolean } {
  const all = findings ?? [reason];
  const number = breaches ?? all.length;
  return { texts: all.slice(0, Math.min(number, MAX_FINDINGS)), isComplete: number <= MAX_FINDINGS };
}

/** The template of one of the check's findings. `root` is the project's folder. */
export function templateOf(finding: string, { evidence }: CheckRecord, root: string | undefined): string {
  const ids = evidence.flatMap(({ text }) => [...text.matchAll(ID_IN_FRAME)].map(([, id = '']) => id));
  return symptomTemplate(finding, { ids, folders: root ? [root] : [] });
}
