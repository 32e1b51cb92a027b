// For a layer that has to say why a sandbox cannot start.

export { type Explanation, explainFailure } from '../harness/layers/isolation/explain-failure.ts';
export { describeFacts } from '../harness/layers/isolation/sandbox-facts.ts';
export { type SandboxTrial, trySandbox } from '../harness/layers/isolation/try-sandbox.ts';
