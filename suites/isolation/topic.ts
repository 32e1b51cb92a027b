import type { Topic } from '../../harness/engine/describe-layer.ts';
import type { IsolationCheck } from './layer.ts';

export type IsolationTopic = Topic<IsolationCheck>;
