// Tool calls as a client would show them, once it has applied every update.

import type { Frame } from '../../acp.ts';
import { methodOf, sessionIdOf, updateKind, updateOf } from '../../experimental/acp.ts';
import { at, objectAt, stringAt } from '../../experimental/layer.ts';

export interface ReportedCall {
  id: string;
  status: string;
  /** The frame that gave it that status. */
  last: Frame;
  /** Its announcement, updates and permission requests. */
  frames: Frame[];
}

export function isToolFrame(frame: Frame): boolean {
  return updateKind(frame) === 'tool_call' || updateKind(frame) === 'tool_call_update';
}

export function isPermissionRequest(frame: Frame): boolean {
  return frame.kind === 'request' && methodOf(frame) === 'session/request_permission';
}

/** The fields that a tool update or a permission request gives for its call. */
export function toolFields(frame: Frame): Record<string, unknown> | undefined {
  if (isToolFrame(frame)) return updateOf(frame);
  return isPermissionRequest(frame) ? objectAt(frame.message, 'params', 'toolCall') : undefined;
}

/** Tool call ids are scoped to their session. */
export function toolKey(frame: Frame): string {
  return JSON.stringify([sessionIdOf(frame), at(toolFields(frame), 'toolCallId')]);
}

/** The calls of one session. One that only a permission request names is among them. */
export function reportedCalls(frames: readonly Frame[]): ReportedCall[] {
  const calls = new Map<string, ReportedCall>();
  for (const frame of frames) {
    const id = stringAt(toolFields(frame), 'toolCallId');
    if (id === undefined) continue;
    const call = calls.get(id) ?? { id, status: 'pending', last: frame, frames: [] };
    const status = stringAt(toolFields(frame), 'status');
    if (status) Object.assign(call, { status, last: frame });
    call.frames.push(frame);
    calls.set(id, call);
  }
  return [...calls.values()];
}

/** Whether any field that was sent for the call holds this text. */
export function mentions(frames: readonly Frame[], text: string): boolean {
  const escaped = JSON.stringify(text).slice(1, -1);
  return frames.some((frame) => JSON.stringify(toolFields(frame) ?? null).includes(escaped));
}
