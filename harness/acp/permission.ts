import { listAt, stringAt } from '../base/json.ts';
import type { Frame } from './frame.ts';

export const OPTION_KINDS = ['allow_once', 'allow_always', 'reject_once', 'reject_always'] as const;
export const PERMISSION_CHOICES = ['allow', 'reject', ...OPTION_KINDS, 'cancelled', 'unoffered'] as const;

/** `allow` and `reject` take either option of their kind. `unoffered` answers with an id that the agent never listed. */
export type PermissionChoice = (typeof PERMISSION_CHOICES)[number];

/** A function may take its time: the request stays open until it returns. */
export type PermissionPolicy = PermissionChoice | ((request: Frame) => Promise<PermissionChoice>);

export interface PermissionAnswer {
  request: Frame;
  /** `cancelled` also when the agent offered no option of the kind that the policy wanted. */
  choice: PermissionChoice;
  optionId?: string;
}

/** Picks by kind, since ids differ from agent to agent. */
export async function decidePermission(request: Frame, policy: PermissionPolicy): Promise<PermissionAnswer> {
  const choice = typeof policy === 'function' ? await policy(request) : policy;
  if (choice === 'cancelled') return { request, choice };
  if (choice === 'unoffered') return { request, choice, optionId: 'canary-option-never-offered' };
  const options = listAt(request.message, 'params', 'options');
  // `_once` comes first, because `_always` can outlive the operation that is being tested.
  const kinds = OPTION_KINDS.filter((kind) => kind.startsWith(choice));
  const [option] = kinds.flatMap((kind) => options.filter((each) => stringAt(each, 'kind') === kind));
  const optionId = stringAt(option, 'optionId');
  return optionId === undefined ? { request, choice: 'cancelled' } : { request, choice, optionId };
}

export function permissionResult({ optionId }: PermissionAnswer): object {
  return { outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId } };
}
