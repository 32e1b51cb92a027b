// For a layer that drives an agent's own CLI on a terminal.

export { AcpDriver } from '../harness/layers/interactive/acp-driver.ts';
export {
  DEFAULT_MODE,
  isCliOnly,
  operationsFor,
  prepareCli,
  readVersion,
  requireCli,
  type Version,
} from '../harness/layers/interactive/cli.ts';
export type { Driver } from '../harness/layers/interactive/driver.ts';
export { modeOf } from '../harness/layers/interactive/mode.ts';
export { OPERATION_IDS, OPERATIONS, type OperationId } from '../harness/layers/interactive/operations.ts';
export { type Outcome, type Outcomes, perform, STATE_NAMES } from '../harness/layers/interactive/perform.ts';
export {
  mismatch,
  type PersonRecord,
  readRecord,
  recordPath,
  subjectOf,
} from '../harness/layers/interactive/record.ts';
export { ScriptDriver } from '../harness/layers/interactive/script-driver.ts';
