/** The user's input is wrong. The message names the cause and the fix, and is shown without a stack. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** Our side or the machine failed (no engine, a full disk). Checks that meet it are Not verified, never Fail. */
export class HarnessError extends Error {
  override readonly name = 'HarnessError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
