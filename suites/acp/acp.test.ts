import { describeLayer } from '../../layer.ts';
import { authentication } from './authentication.ts';
import { cancellation } from './cancellation.ts';
import { clientMethods } from './client-methods.ts';
import { configOptions } from './config-options.ts';
import { errors } from './errors.ts';
import { framing } from './framing.ts';
import { gatewayNeeds } from './gateway-needs.ts';
import { initialization } from './initialization.ts';
import { acp } from './layer.ts';
import { lifetime } from './lifetime.ts';
import { models } from './model-choice.ts';
import { modes } from './modes.ts';
import { permissions } from './permissions.ts';
import { persistence } from './persistence.ts';
import { provider } from './provider-failures.ts';
import { schema } from './schema.ts';
import { sessionManagement } from './session-management.ts';
import { sessions } from './sessions.ts';
import { sharedProcess } from './shared-process.ts';
import { tools } from './tools.ts';
import { turns } from './turns.ts';
import { wire } from './wire.ts';

describeLayer(acp, [
  initialization,
  authentication,
  sessions,
  turns,
  provider,
  configOptions,
  models,
  modes,
  lifetime,
  tools,
  permissions,
  clientMethods,
  cancellation,
  persistence,
  sessionManagement,
  errors,
  framing,
  wire,
  schema,
  gatewayNeeds,
  sharedProcess,
]);
