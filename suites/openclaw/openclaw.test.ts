import { describeLayer } from '../../layer.ts';
import { attachMarkers } from './attach-markers.ts';
import { cancellation } from './cancellation.ts';
import { compatRates } from './compat-rates.ts';
import { connection } from './connection.ts';
import { contexts } from './contexts.ts';
import { events } from './events.ts';
import { failures } from './failures.ts';
import { fileIn } from './file-in.ts';
import { openclaw } from './layer.ts';
import { mcpTools } from './mcp-tools.ts';
import { openaiCompat } from './openai-compat.ts';
import { routing } from './routing.ts';
import { sendFile } from './send-file.ts';
import { streaming } from './streaming.ts';
import { tasks } from './tasks.ts';

describeLayer(openclaw, [
  connection,
  events,
  mcpTools,
  tasks,
  contexts,
  cancellation,
  streaming,
  fileIn,
  attachMarkers,
  sendFile,
  openaiCompat,
  compatRates,
  routing,
  failures,
]);
