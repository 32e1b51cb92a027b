import { type Command, InvalidArgumentError } from 'commander';
import { startScriptedModel } from '../fakes/model/scripted-model.ts';
import { print } from './print.ts';

export function define(command: Command): void {
  command
    .option('--port <number>', 'the port on 127.0.0.1 that a debug run printed (default: a free one)', toPort)
    .action(async ({ port }: { port?: number }) => {
      const model = await startScriptedModel({ port, log: (line) => void print(line) });
      print(
        `The scripted model is at http://127.0.0.1:${model.port}, and answers "OK." to each prompt. Ctrl+C ends it.`,
      );
    });
}

function toPort(text: string): number {
  const port = /^\d+$/.test(text.trim()) ? Number(text) : 0;
  if (port >= 1 && port <= 65_535) return port;
  throw new InvalidArgumentError('Give a number from 1 to 65535.');
}
