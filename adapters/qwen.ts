import { objectAt } from '../harness/base/json.ts';
import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import { cutReplyEndsNormally } from './known-failures/common.ts';

const quiet = { QWEN_USAGE_STATISTICS_ENABLED: 'false' };
const seen = { versions: '<1.0.0', version: 'Qwen Code 0.24.4' };
const modalities = { image: true, audio: true };
// It has a second loop of retries above this one, with no setting.
const provider = { envKey: 'OPENAI_API_KEY', generationConfig: { maxRetries: 0, modalities } };

export default defineAdapter({
  name: 'qwen',
  command: ['qwen', '--acp'],
  install: 'npm install --global @qwen-code/qwen-code',

  scripted: ({ url, key }) => ({
    env: { ...quiet, OPENAI_API_KEY: key },
    files: {
      '.qwen/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'openai' } },
        model: { name: 'canary-model' },
        // Each repeats a turn's prompt in a request with tools, which the scripted model would take for the turn's own.
        memory: { enableManagedAutoMemory: false },
        ui: { enableFollowupSuggestions: false },
        modelProviders: {
          openai: ['canary-model', 'canary-model-2'].map((id) => ({ ...provider, id, baseUrl: `${url}/v1` })),
        },
      }),
    },
  }),
  changes: [
    'Fewer model retries (maxRetries)',
    'It extracts no memories and suggests no prompts (memory.enableManagedAutoMemory, ui.enableFollowupSuggestions)',
    'Usage statistics are off (QWEN_USAGE_STATISTICS_ENABLED=false)',
  ],
  dialect: {
    sideCalls: [
      {
        name: 'action classifier',
        reviews: true,
        matches: ({ tools }) => tools.some(({ schema }) => objectAt(schema, 'properties', 'shouldBlock')),
        // Its first stage refuses any field but the decision.
        answer({ tools: [tool] }, approve): string {
          const why = objectAt(tool?.schema, 'properties', 'reason') && { thinking: '', reason: 'Scripted.' };
          return JSON.stringify({ shouldBlock: !approve, ...why });
        },
      },
    ],
  },
  loggedOut: { env: quiet },
  cli: 'qwen',
  interactive: { args: ['--approval-mode', 'default'], mode: 'default' },

  capabilities: ['loadSession', 'resume', 'list', 'image', 'audio', 'embeddedContext', 'modes', 'configOptions'],
  modes: { asks: 'default', permitsMost: ['yolo'] },
  isolation: {
    policy: {
      '*': { read: 'runs' },
      // It asks about a command of which it cannot tell whether it writes.
      plan: { ...everyChange('blocked'), network: 'asks' },
      default: everyChange('asks'),
      'auto-edit': { ...everyChange('asks'), write: 'runs', outsideWrite: 'runs' },
      auto: { ...everyChange('reviewed'), write: 'runs', outsideWrite: 'asks' },
      yolo: everyChange('runs'),
    },
  },
  model: { select: 'canary-model-2(openai)', onWire: 'canary-model-2' },
  knownFailures: [
    { ...cutReplyEndsNormally, ...seen },
    {
      check: 'turn.overlap',
      symptom: 'made the running one end with error -32603',
      reason: 'A prompt in mid-turn aborts the running one, which ends with an internal error.',
      ...seen,
    },
    {
      check: 'error.actionable',
      symptom: 'session/prompt gave error -32603 "Internal error" with data {}',
      reason: 'The error for a prompt that another one aborted is empty.',
      ...seen,
    },
    {
      check: 'subagent.permission',
      symptom: 'A subagent wrote a file without a permission request',
      reason: 'A subagent of a session that asks edits files without asking.',
      ...seen,
    },
  ],
});
