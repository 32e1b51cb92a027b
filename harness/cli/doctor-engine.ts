import { randomBytes } from 'node:crypto';
import { engineText } from '../../reports/doctor/text.ts';
import { safeJson } from '../../reports/render/plain-text.ts';
import { UsageError } from '../base/errors.ts';
import { readVariables } from '../config/variables.ts';
import { examineEngine } from '../layers/doctor/engine/examine-engine.ts';
import { checkPlatform, checkReference, ImageResolver } from '../plan/image/resolve-image.ts';
import { resolveSecurity } from '../plan/image/security.ts';
import { builtInAdapters } from '../plan/load-adapter.ts';
import { selectTargets } from '../plan/select-targets.ts';
import { startReaper } from '../runtime/reaper/reaper.ts';
import { loadProjectConfig } from './project-config.ts';
import { projectContext } from './project-targets.ts';

/** `agent-canary doctor --engine`. */
export async function doctorEngine(options: { json?: boolean; timeout?: number; require?: 'ready' }): Promise<void> {
  const context = projectContext();
  const variables = readVariables(process.env, process.cwd());
  const config = await loadProjectConfig();
  const [target, ...others] =
    variables.targets.length > 0 ? selectTargets(config, variables, builtInAdapters(context.adapters)) : [];
  if (others.length > 0) throw new UsageError('`doctor --engine` takes one target. Name only one in CANARY_TARGET.');
  const settings = target?.settings ?? {
    security: config.security,
    platform: variables.platform,
    image: variables.image,
  };
  const where = (key: 'security' | 'platform' | 'image'): string =>
    target?.where(key) ?? (key === 'security' ? `${config.file}: security` : `CANARY_${key.toUpperCase()}`);
  const security = resolveSecurity(settings.security, where('security'), context);
  const platform = settings.platform && checkPlatform(settings.platform, where('platform'));
  const reference = settings.image && checkReference(settings.image, where('image'));
  const images = new ImageResolver({ ...context, limitMs: options.timeout ?? variables.timeout });

  const id = randomBytes(6).toString('hex');
  const reaper = await startReaper(id);
  const steps = await examineEngine({
    run: { id, scratch: reaper.scratch },
    findEngine: () => images.findEngine(),
    async resolveImages() {
      const sidecar = await images.resolveSidecar();
      return { sidecar, image: reference ? await images.resolve(reference, { platform }) : sidecar };
    },
    security,
    platform,
  }).finally(() => reaper.finish());

  const sandbox = steps.find(({ id }) => id === 'sandbox');
  if (!target && sandbox?.fix?.includes('`security')) {
    sandbox.fix +=
      ' To try a target here, name it in CANARY_TARGET. Otherwise the `security` at the top of the config applies.';
  }
  console.log(options.json ? safeJson({ schemaVersion: 1, steps }) : engineText(steps));
  if (steps.some(({ result }) => (options.require ? result !== 'pass' : result === 'fail'))) process.exitCode = 1;
}
