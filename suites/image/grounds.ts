import type { Ground } from '../../index.ts';
import { openabGuide, practice } from '../sources.ts';

const INSPECTION = openabGuide('Layer 1, Pass Criteria');

export const grounds = {
  'image.digest': INSPECTION,
  'image.platforms': practice('A host of the missing platform cannot pull the image.'),
  'image.pr-head': openabGuide('Build the Preview Image'),
  'image.gateway-version': INSPECTION,
  'image.adapter-version': INSPECTION,
  'image.cli-version': INSPECTION,
  'image.agent-binary': INSPECTION,
  'image.entrypoint': practice('The container stops as soon as it starts.'),
  'image.healthcheck': practice('A container that works is reported as unhealthy for good.'),
  'image.stock-start': practice('A deployment that does not override the command never starts.'),
  'image.non-root': practice("Unless the deployment sets another user, the model's commands run as root."),
  'image.writable': practice('The agent cannot save a login or a session.'),
  'image.no-credentials': practice('Anyone who can pull the image can read the credential.'),
  'image.login-survives': openabGuide('Acceptance Checklist, Authentication'),
  'image.defaults': INSPECTION,
  'image.variables': INSPECTION,
  'image.files': practice('The image differs from what its own config says that the deployment relies on.'),
  'image.commands': practice('A command that the config says the deployment relies on does not work.'),
} satisfies Record<string, Ground>;
