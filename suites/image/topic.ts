import type { Topic } from '../../harness/engine/describe-layer.ts';
import type { ImageCheck } from './layer.ts';

export type ImageTopic = Topic<ImageCheck>;
