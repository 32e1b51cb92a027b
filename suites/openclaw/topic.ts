import type { Topic } from '../../harness/engine/describe-layer.ts';
import type { openclaw } from './layer.ts';

export type OpenclawTopic = Topic<keyof typeof openclaw.checks>;
