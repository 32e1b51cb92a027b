import { settlesWithin } from '../../base/wait.ts';
import type { Transcript } from '../../evidence/transcript.ts';
import { fromFindings, notApplicable, notVerified, observed, pass, type Verdict } from '../../evidence/verdict.ts';
import { GatewayLog } from '../../layers/discord/gateway-log.ts';
import { regressionsIn, troubleIn } from '../../layers/discord/log-findings.ts';
import { textOf } from '../../runtime/output.ts';
import type { Container } from './container.ts';
import type { DeployedTarget } from './deployed-target.ts';

const READ_LIMIT_MS = 60_000;

/** What a container has logged so far: all of it, or from the time `since`. */
export async function readLog(
  container: Container,
  { gateway }: DeployedTarget,
  transcript: Transcript,
  since?: string,
): Promise<GatewayLog> {
  const log = new GatewayLog(gateway ?? {}, transcript, () => {});
  const reader = container.logs(...(since ? [`--since-time=${since}`] : []));
  const errors = textOf(reader.stderr, 1000);
  await settlesWithin(
    Promise.all([log.follow(reader.stdout, `log of ${container.pod}`), reader.exited]),
    READ_LIMIT_MS,
  );
  await reader.kill();
  if ((await reader.exited).code === 0) return log;
  throw container.kubectl.failure(`read the log of ${container.pod}`, await errors);
}

export function evaluateLogs(logs: GatewayLog[], { target, gateway }: DeployedTarget): Verdict {
  const allowed = [...(gateway?.harmless ?? []), ...(target.gateway?.harmless ?? [])];
  const findings = logs.flatMap((log) => [
    ...regressionsIn(log, target.gateway?.regression ?? []),
    ...troubleIn(log, allowed),
  ]);
  const advice = 'Fix the cause, or list a harmless line in `gateway.harmless`.';
  if (findings.some(({ minor }) => !minor)) return fromFindings(findings, advice);
  const overflow = logs.find((log) => log.overflow)?.overflow;
  if (overflow) return notVerified(`A log was read only in part. ${overflow}`, 'Lower its level.');
  if (findings.length > 0) return fromFindings(findings, advice);
  const lines = logs.reduce((sum, log) => sum + log.lines.length, 0);
  if (lines === 0) return notApplicable('The container has logged nothing.');
  return pass('The log has no warning or error.', observed('lines read', String(lines)));
}
