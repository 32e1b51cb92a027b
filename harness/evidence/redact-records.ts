// A secret may equal one of our own words, such as "gateway" or "config". So only the text of a record is redacted,
// never its keys, ids, enumerations or paths, which decisions are made from.
import type { CauseKeyRecord, CheckRecord, Evidence, LayerRecord, Section } from './records.ts';
import type { Redactor } from './redactor.ts';

export function redactCheck<
  Check extends Pick<CheckRecord, 'reason' | 'evidence' | 'findings' | 'advice' | 'known' | 'causeKeys'>,
>(check: Check, redactor: Redactor): Check {
  const { reason, evidence, findings, advice, known, causeKeys } = check;
  return {
    ...check,
    reason: redactor.text(reason),
    evidence: evidence.map((each) => redactEvidence(each, redactor)),
    ...(findings && { findings: redactor.value(findings) }),
    ...(advice && { advice: redactor.text(advice) }),
    ...(causeKeys && { causeKeys: causeKeys.map((each) => redactCauseKey(each, redactor)) }),
    ...(known && { known: known.map((entry) => ({ ...entry, reason: redactor.text(entry.reason) })) }),
  };
}

export function redactLayer(layer: LayerRecord, redactor: Redactor): LayerRecord {
  const { interim, changes, facts, refusedHosts, sections, traits } = layer;
  return {
    ...layer,
    ...(interim && { interim: redactor.text(interim) }),
    changes: redactor.value(changes),
    facts: redactValues(facts, redactor),
    refusedHosts: redactor.value(refusedHosts),
    sections: sections.map((section) => redactSection(section, redactor)),
    ...(layer.versions && { versions: redactValues(layer.versions, redactor) }),
    // A trait's label may hold an id that the target chose.
    ...(traits && { traits: redactor.value(traits) }),
  };
}

/** For text by label, where the labels are ours. */
export function redactValues(byLabel: Record<string, string>, redactor: Redactor): Record<string, string> {
  return Object.fromEntries(Object.entries(byLabel).map(([label, text]) => [label, redactor.text(text)]));
}

export function redactEvidence(evidence: Evidence, redactor: Redactor): Evidence {
  return { ...evidence, label: redactor.text(evidence.label), text: redactor.text(evidence.text) };
}

/** What follows a colon in a key may be the target's, such as the id of a mode. */
function redactCauseKey({ key, summary, advice, ...rest }: CauseKeyRecord, redactor: Redactor): CauseKeyRecord {
  return {
    ...(key && { key: key.replace(/(?<=:).+/s, (name) => redactor.text(name)) }),
    ...rest,
    summary: redactor.text(summary),
    ...(advice && { advice: redactor.text(advice) }),
  };
}

function redactSection(section: Section, redactor: Redactor): Section {
  const title = redactor.text(section.title);
  if (section.kind === 'table') {
    return { ...section, title, columns: redactor.value(section.columns), rows: redactor.value(section.rows) };
  }
  const label = section.label && { label: redactor.text(section.label) };
  return { ...section, ...label, title, text: redactor.text(section.text) };
}
