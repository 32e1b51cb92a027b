import { describeLayer } from '../../layer.ts';
import { access } from './access.ts';
import { cancel } from './cancel.ts';
import { conversation } from './conversation.ts';
import { delivery } from './delivery.ts';
import { errors } from './errors.ts';
import { discord } from './layer.ts';
import { log } from './log.ts';
import { models } from './models.ts';
import { restart } from './restart.ts';
import { session } from './session.ts';
import { start } from './start.ts';
import { threads } from './threads.ts';
import { tool } from './tool.ts';

describeLayer(discord, [
  start,
  conversation,
  session,
  models,
  tool,
  cancel,
  errors,
  delivery,
  access,
  threads,
  restart,
  log,
]);
