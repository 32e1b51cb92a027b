// For a layer that carries a conversation from one image to another.

export { Conversation } from '../harness/layers/rollback/continuity.ts';
export { isPassing, Steps } from '../harness/layers/rollback/steps.ts';
