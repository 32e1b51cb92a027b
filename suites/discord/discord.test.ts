import { describeLayer } from '../../layer.ts';
import { access } from './access.ts';
import { agentStart } from './agent-start.ts';
import { cancel } from './cancel.ts';
import { conversation } from './conversation.ts';
import { cron } from './cron.ts';
import { delivery } from './delivery.ts';
import { directives } from './directives.ts';
import { errors } from './errors.ts';
import { failures } from './failures.ts';
import { discord } from './layer.ts';
import { leftovers } from './leftovers.ts';
import { log } from './log.ts';
import { menus } from './menus.ts';
import { midTurn } from './mid-turn.ts';
import { models } from './models.ts';
import { oddAgents } from './odd-agents.ts';
import { peopleTopics } from './people/topics.ts';
import { pool } from './pool.ts';
import { replyText } from './reply-text.ts';
import { restart } from './restart.ts';
import { restartSettings } from './restart-settings.ts';
import { resuming } from './resuming.ts';
import { session } from './session.ts';
import { start } from './start.ts';
import { namingAgent } from './tested-against.ts';
import { threads } from './threads.ts';
import { timeouts } from './timeouts.ts';
import { tool } from './tool.ts';
import { toolDisplay } from './tool-display.ts';

const topics = [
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
  agentStart,
  restartSettings,
  replyText,
  toolDisplay,
  menus,
  oddAgents,
  failures,
  timeouts,
  resuming,
  pool,
  leftovers,
  midTurn,
  directives,
  cron,
  ...peopleTopics,
];

describeLayer(discord, topics.map(namingAgent) as typeof topics);
