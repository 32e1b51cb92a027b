import { type Exchange, NoAnswer } from '../../acp.ts';
import { show } from '../../experimental/layer.ts';
import type { Finding } from '../../layer.ts';

/** A hang or a crash, as a finding about the thing that was sent. */
export function unanswered(what: string, failure: NoAnswer): Finding {
  return { text: `${what}: ${failure.message}`, proof: failure.verdict.proof };
}

/**
 * What is wrong with the answer to a request that should be refused. No error at all is the real breach. An error
 * with another code is minor, because the codes were specified late.
 */
export function refusalFindings(what: string, answer: Exchange | NoAnswer, code: number): Finding[] {
  if (answer instanceof NoAnswer) return [unanswered(what, answer)];
  const proof = [answer.request.entry, answer.response.entry];
  if (!answer.error) return [{ text: `${what} was accepted, where error ${code} was due.`, proof }];
  if (answer.error.code === code) return [];
  return [{ text: `${what} was refused with code ${show(answer.error.code)} instead of ${code}.`, proof, minor: true }];
}

export function asMinor(findings: readonly Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, minor: true }));
}
