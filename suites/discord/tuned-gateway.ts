import { defineSharedGateway } from './scripted-gateway.ts';

export const POOL_SIZE = 2;
export const CONFIGURED_OPTIONS = { model: 'scripted-large', mode: 'full-access' };
export const WORKSPACE = { alias: 'project', folder: 'project' };
/** Short, and still far longer than a turn of the scripted agent takes. */
export const TIMEOUT_SECONDS = 3;

/** It has each setting that disturbs no other. */
export const tunedGateway = defineSharedGateway('tuned', 'pool.evicts', ({ features: { present } }) => ({
  settings: [
    present.pool?.settings(POOL_SIZE),
    present.defaultOptions?.settings(CONFIGURED_OPTIONS),
    present.toolDisplay?.hidden,
    present.batching?.settings,
    present.workspaceDirective?.settings({ [WORKSPACE.alias]: `~/${WORKSPACE.folder}` }),
  ],
}));

export const impatientGateway = defineSharedGateway('impatient', 'timeout.prompt', ({ features: { present } }) => ({
  settings: [present.promptTimeout?.settings(TIMEOUT_SECONDS), present.loadTimeout?.settings?.(TIMEOUT_SECONDS)],
}));
