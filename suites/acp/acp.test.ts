import { describeLayer } from '../../layer.ts';
import { asking } from './asking.ts';
import { authentication } from './authentication.ts';
import { cancellation } from './cancellation.ts';
import { clientMethods } from './client-methods.ts';
import { configOptions } from './config-options.ts';
import { promptContent } from './content.ts';
import { errors } from './errors.ts';
import { framing } from './framing.ts';
import { gatewayNeeds } from './gateway-needs.ts';
import { history } from './history.ts';
import { initialization } from './initialization.ts';
import { acp } from './layer.ts';
import { lifetime } from './lifetime.ts';
import { mcpTools } from './mcp-tools.ts';
import { models } from './model-choice.ts';
import { limits } from './model-limits.ts';
import { modes } from './modes.ts';
import { overlapping } from './overlap.ts';
import { permissions } from './permissions.ts';
import { persistence } from './persistence.ts';
import { provider } from './provider-failures.ts';
import { replyContent } from './replies.ts';
import { schema } from './schema.ts';
import { secondProcesses } from './second-process.ts';
import { sessionManagement } from './session-management.ts';
import { sessions } from './sessions.ts';
import { sharedProcess } from './shared-process.ts';
import { subagents } from './subagents.ts';
import { toolTruth } from './tool-effects.ts';
import { tools } from './tools.ts';
import { turns } from './turns.ts';
import { wire } from './wire.ts';

describeLayer(acp, [
  initialization,
  authentication,
  sessions,
  turns,
  replyContent,
  promptContent,
  provider,
  limits,
  overlapping,
  configOptions,
  models,
  modes,
  lifetime,
  mcpTools,
  tools,
  toolTruth,
  permissions,
  asking,
  subagents,
  clientMethods,
  cancellation,
  persistence,
  history,
  secondProcesses,
  sessionManagement,
  errors,
  framing,
  wire,
  schema,
  gatewayNeeds,
  sharedProcess,
]);
