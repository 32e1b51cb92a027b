import { randomBytes } from 'node:crypto';
import { engineText } from '../../reports/doctor/text.ts';
import { safeJson } from '../../reports/render/plain-text.ts';
import { readVariables } from '../config/variables.ts';
import { examineEngine } from '../layers/doctor/engine/examine-engine.ts';
import { checkPlatform, checkReference, ImageResolver } from '../plan/image/resolve-image.ts';
import { resolveSecurity } from '../plan/image/security.ts';
import { startReaper } from '../runtime/reaper/reaper.ts';
import { loadProjectConfig } from './project-config.ts';
import { projectContext } from './project-targets.ts';

/** `agent-canary doctor --engine`. */
export async function doctorEngine(options: { json?: boolean; timeout?: number; require?: 'ready' }): Promise<void> {
  const context = projectContext();
  const variables = readVariables(process.env, process.cwd());
  const config = await loadProjectConfig();
  const security = resolveSecurity(config.security, `${config.file}: security`, context);
  const platform = variables.platform && checkPlatform(variables.platform, 'CANARY_PLATFORM');
  const reference = variables.image && checkReference(variables.image, 'CANARY_IMAGE');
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

  console.log(options.json ? safeJson({ schemaVersion: 1, steps }) : engineText(steps));
  if (steps.some(({ result }) => (options.require ? result !== 'pass' : result === 'fail'))) process.exitCode = 1;
}
