import { PRESETS } from '../../../presets/index.ts';
import { UsageError } from '../../base/errors.ts';
import { pick, suggest } from '../../base/suggest.ts';
import type { Target } from '../../config/target.ts';
import type { Selected } from '../select-targets.ts';

/** What is expected of the target's image, and of its agent by the gateway in front of it. */
export async function resolveExpectations(
  { settings, where }: Selected,
  image: Target['image'],
): Promise<Pick<Target['expect'], 'image' | 'gatewayNeeds'>> {
  const { image: expected, gatewayNeeds } = settings.expect ?? {};
  if (expected && !image) {
    throw new UsageError(
      `${where('expect')}.image applies to an image, but the target has none. Name one, or remove it.`,
    );
  }
  for (const [key, range] of Object.entries(expected?.versions ?? {})) {
    const { default: semver } = await import('semver');
    if (range === undefined || semver.validRange(range, { loose: true })) continue;
    throw new UsageError(
      `${where('expect')}.image.versions.${key} is "${range}". Give a semver range, such as ^1.2.0.`,
    );
  }
  if (typeof gatewayNeeds === 'object') return { image: expected, gatewayNeeds };

  const names = Object.keys(PRESETS);
  const preset = gatewayNeeds === undefined ? image?.preset : PRESETS[pick(gatewayNeeds, names) ?? ''];
  if (gatewayNeeds !== undefined && !preset) {
    throw new UsageError(
      `${where('expect')}.gatewayNeeds is "${gatewayNeeds}", but there is no such preset. ${suggest(gatewayNeeds, names)}`,
    );
  }
  return { image: expected, gatewayNeeds: preset && { name: preset.gateway.name, ...preset.gateway.needs } };
}
