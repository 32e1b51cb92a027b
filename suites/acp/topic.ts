import type { Topic } from '../../harness/engine/describe-layer.ts';
import type { AcpCheck } from './layer.ts';

export type AcpTopic = Topic<AcpCheck>;
