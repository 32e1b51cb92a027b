// The layers that are worth running on an agent that `init` has observed.
import type { Adapter } from '../../config/adapter.ts';
import type { Study } from './study.ts';

export interface NextLayers {
  /** Those that can run with the adapter as it is. */
  ready: string[];
  /** The others, each with what it needs first. */
  later: [layer: string, need: string][];
}

/** `adapter` is the one that the agent was observed through. Both are undefined if no agent was named. */
export function nextLayers(study?: Study, adapter?: Adapter): NextLayers {
  const needs: [string, string | false][] = [
    ['acp', false],
    [
      'isolation',
      study !== undefined && !study.model?.tools.length && 'once the agent offers its tools to the scripted model',
    ],
    ['interactive', !adapter?.interactive && 'once the adapter has `cli` and `interactive: {}`'],
    ['doctor', !adapter?.doctor && 'once the adapter has `doctor`'],
    ['discord', 'with a chat gateway in CANARY_GATEWAY, or an image that has one'],
    ['image', 'with an image in CANARY_IMAGE'],
    ['rollback', 'with that, and an earlier image in CANARY_BASELINE'],
  ];
  return {
    ready: needs.flatMap(([layer, need]) => (need ? [] : layer)),
    later: needs.flatMap(([layer, need]) => (need ? [[layer, need]] : [])),
  };
}

/** `vitest` is the command up to its `--project` options. */
export function describeLayers({ ready, later }: NextLayers, vitest: string): string {
  const run = `Run the checks with:\n  ${vitest} ${ready.map((layer) => `--project ${layer}`).join(' ')}`;
  const rest = later.map(([layer, need]) => `\n  --project ${layer.padEnd(13)}${need}`);
  return later.length > 0 ? `${run}\n\nThese layers are worth running too:${rest.join('')}` : run;
}
