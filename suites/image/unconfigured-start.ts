import type { Target } from '../../layer.ts';

/** Whether the output shows a stock command that got as far as it can with no config. Undefined if no sign is known. */
export function startedUnconfigured({ expect, image }: Target, output: string): boolean | undefined {
  const sign = expect.image?.start ?? image?.preset?.gateway.startedWithoutConfig;
  if (sign === undefined) return undefined;
  return typeof sign === 'string' ? output.includes(sign) : output.search(sign) >= 0;
}

export const NAME_THE_SIGN =
  'If that is how it starts with no config, put a line that it prints in `expect.image.start`.';
