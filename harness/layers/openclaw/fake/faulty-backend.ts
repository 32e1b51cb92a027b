import {
  type Artifact,
  type BackendFactory,
  type BackendOptions,
  OPENAI_COMPAT,
  type Part,
  type Task,
  type TaskFrame,
} from '../a2a.ts';
import type { BackendFault } from './faults.ts';

/** Spoils a sound backend from outside, so that the reference backend holds no code for faults. */
export function withFaults(create: BackendFactory, faults: readonly string[]): BackendFactory {
  const has = (fault: BackendFault): boolean => faults.includes(fault);
  return async (given) => {
    const options = spoilOptions(given, has);
    const backend = await create(options);
    const { sendFileMcp: _, ...withoutServer } = options;
    // It knows nothing of the first one's tasks.
    const twin = await create(withoutServer);
    const inFlight = new Set<Task>();
    return {
      async handle(task, emit, signal): Promise<void> {
        const metadata = has('backend-always-routes')
          ? { [OPENAI_COMPAT]: {}, ...task.message.metadata }
          : task.message.metadata;
        const withheld: Part[] = [];
        const missed: TaskFrame[] = [];
        const missesEvents = has('backend-keeps-capitals') && /[A-Z]/.test(task.contextId);
        const spoil = (frame: TaskFrame): TaskFrame[] => {
          const isCanceled = frame.type === 'task.complete' && frame.status.state === 'canceled';
          if (
            (frame.type === 'task.fail' && has('backend-completes-failures')) ||
            (isCanceled && has('backend-completes-cancels'))
          ) {
            return [{ type: 'task.complete', taskId: frame.taskId, status: { state: 'completed' } }];
          }
          if (frame.type === 'task.fail' && has('backend-ends-twice')) return [frame, frame];
          if (frame.type === 'task.complete')
            return [...missed.slice(-1), { ...frame, status: { message: { parts: withheld }, ...frame.status } }];
          if (frame.type !== 'task.artifact') return [frame];
          if (missesEvents) {
            missed.push(frame);
            return [];
          }
          const isText = frame.artifact.parts.every(({ kind }) => kind === 'text');
          if (isText && has('backend-buffers')) withheld.push(...frame.artifact.parts);
          if (has('backend-mute') || (isText && has('backend-buffers'))) return [];
          return [{ ...frame, artifact: spoilArtifact(frame.artifact, has) }];
        };
        if (has('backend-echoes-prompt'))
          emit({
            type: 'task.artifact',
            taskId: task.taskId,
            artifact: { artifactId: 'echo', parts: task.message.parts.slice(0, 1) },
          });
        const isMisled = [...inFlight].some(({ contextId }) =>
          has(contextId === task.contextId ? 'backend-overlaps-context' : 'backend-guesses-task'),
        );
        inFlight.add(task);
        await (isMisled ? twin : backend).handle(
          { ...task, message: { ...task.message, ...(metadata && { metadata }) } },
          (frame) => spoil(frame).map(emit),
          has('backend-ignores-cancel') ? new AbortController().signal : signal,
        );
        inFlight.delete(task);
      },
      close: async () => void (await Promise.all([backend.close?.(), twin.close?.()])),
    };
  };
}

function spoilOptions(options: BackendOptions, has: (fault: BackendFault) => boolean): BackendOptions {
  const spoiled = structuredClone(options);
  for (const rules of [spoiled.attachOutputs, spoiled.sendFileMcp]) {
    if (rules && has('backend-trusts-paths')) rules.allowedRoots.push('/');
    if (rules && has('backend-no-size-limit')) rules.maxBytes = Number.MAX_SAFE_INTEGER;
  }
  if (has('backend-never-routes')) delete spoiled.openaiCompatAgent;
  return spoiled;
}

function spoilArtifact(artifact: Artifact, has: (fault: BackendFault) => boolean): Artifact {
  const parts = artifact.parts.flatMap((part): Part[] => {
    if (part.kind === 'text') return has('backend-repeats-text') ? [part, part] : [part];
    if (part.kind === 'data')
      return has('backend-drops-envelope') ? [{ kind: 'text', text: JSON.stringify(part.data) }] : [part];
    const file = has('backend-corrupts-files')
      ? { ...part, file: { ...part.file, bytes: part.file.bytes?.slice(4) } }
      : part;
    return has('backend-keeps-marker') ? [{ kind: 'text', text: `[bridge-attach: ${part.file.name}]` }, file] : [file];
  });
  return {
    ...artifact,
    parts,
    ...(has('backend-same-artifact-id') && { artifactId: 'same' }),
    ...(has('backend-misnames-artifact') && artifact.name === 'send-file' && { name: 'file' }),
  };
}
