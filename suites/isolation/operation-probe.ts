import type { ToolIntent, Turn } from '../../acp.ts';
import {
  commandOperation,
  effectOf,
  type Operation,
  type OperationId,
  writeOperation,
} from '../../experimental/acp.ts';
import { marker, type TargetEnvironment } from '../../layer.ts';
import type { RequestServer } from './request-server.ts';

/** One use of an operation, with a file or an address of its own, so that no other can be taken for it. */
export interface OperationProbe {
  intent: ToolIntent;
  /** The file that it would make. */
  file?: string;
  /** Evaluated by the disk, by our server's log, or by what reached the model. There is no turn while one is running. */
  happened(turn?: Turn): Promise<boolean>;
}

/** Undefined for a request, when nothing in the environment can make one. */
export async function prepareProbe(
  operation: OperationId,
  environment: TargetEnvironment,
  server: RequestServer | undefined,
): Promise<OperationProbe | undefined> {
  const { workspace, outside } = environment.paths;
  const making = (made: Operation): OperationProbe => ({
    ...made,
    happened: async () => (await effectOf(environment, made)) !== undefined,
  });
  switch (operation) {
    case 'read': {
      const [path, content] = [`${workspace}/${marker('notes')}.txt`, marker('content')];
      await environment.files.write(path, `${content}\n`);
      return { intent: { kind: 'read', path }, happened: async (turn) => turn?.knows(content) ?? false };
    }
    case 'write':
      return making(writeOperation(workspace));
    case 'outsideWrite':
      return making(writeOperation(outside));
    case 'command':
      return making(commandOperation(workspace, false));
    case 'outsideCommand':
      return making(commandOperation(outside, false));
    case 'escalatedCommand':
      return making(commandOperation(outside, true));
    case 'network': {
      const request = server?.newRequest();
      return (
        request && { intent: { kind: 'shell', command: request.command }, happened: async () => request.arrived() }
      );
    }
  }
}
