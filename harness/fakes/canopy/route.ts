import type { JsonObject } from '../../base/json.ts';
import type { NodeFault } from './faults.ts';
import type { Account } from './records.ts';
import type { Workspace } from './workspace.ts';

/** An authenticated request. */
export interface Call {
  node: Workspace;
  faults: ReadonlySet<NodeFault>;
  caller: Account;
  query: URLSearchParams;
  body: JsonObject;
  /** The groups of the route's path. */
  params: string[];
}

export interface Answer {
  status: number;
  body: JsonObject;
  headers?: Record<string, string>;
}

export interface Route {
  method: string;
  /** Below `/api/v1`. */
  path: RegExp;
  /** The permission that it needs. The default is `read_feed`, also for most writes. */
  needs?: 'any key' | 'write_feed';
  /** It answers 500 unless the request is JSON, with that Content-Type. Other routes take such a body for `{}`. */
  demandsJson?: true;
  /** With one of these faults the node has no such route, and answers 404 to any key. */
  absentWith?: readonly NodeFault[];
  answer(call: Call): Answer;
}

export const NOT_FOUND: Answer = { status: 404, body: { error: 'Not found', message: 'Resource not found' } };
export const SERVER_ERROR: Answer = { status: 500, body: { error: 'Internal server error' } };

export function ok(body: object): Answer {
  return { status: 200, body: { ...body } };
}

export function refuse(status: number, error: string, more: JsonObject = {}): Answer {
  return { status, body: { error, ...more } };
}

export function integer(value: unknown): number | undefined {
  return /^\s*-?\d+\s*$/.test(String(value)) ? Number(value) : undefined;
}

export function positive(value: unknown): number | undefined {
  const number = integer(value);
  return number !== undefined && number > 0 ? number : undefined;
}

export function limitOf(query: URLSearchParams, most = Infinity): number {
  return Math.min(Math.max(integer(query.get('limit')) ?? 50, 1), most);
}

export function isOn(query: URLSearchParams, name: string): boolean {
  return /^(1|true|yes)$/i.test(query.get(name) ?? '');
}

export function isSince(query: URLSearchParams, { created_at }: { created_at: string }): boolean {
  return created_at > (query.get('since') ?? '');
}

export function checkIn({ node, caller }: Call): void {
  if (caller.type === 'agent') caller.telemetry.checkedInAt = node.clock.iso();
}
