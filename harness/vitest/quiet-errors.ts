import type { Vitest } from 'vitest/node';
import { HarnessError, UsageError } from '../base/errors.ts';

function isExplained(error: unknown): error is Error {
  return error instanceof UsageError || error instanceof HarnessError;
}

/** For a mistake that is found while Vitest reads its config. Vitest passes that to `console.error`, stack and all. */
export function startupError(message: string): UsageError {
  const text = `agent-canary: ${message}`;
  return Object.assign(new UsageError(message), {
    stack: text,
    [Symbol.for('nodejs.util.inspect.custom')]: () => text,
  });
}

/** Vitest prints what ends a run as "Unhandled Error", with a stack. Our own errors say all in their message. */
export function printWithoutStack({ logger }: Vitest): void {
  const printError = logger.printError.bind(logger);
  logger.printError = (error, options) =>
    isExplained(error) ? logger.error(`agent-canary: ${error.message}\n`) : printError(error, options);
}
