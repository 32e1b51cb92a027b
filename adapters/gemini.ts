import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import { cutReplyEndsNormally, emptyStreamEndsNormally, failedCommandCompletes } from './known-failures/common.ts';

// The modes autoEdit and yolo need a trusted folder, and a throwaway workspace is never one.
const trust = { GEMINI_CLI_TRUST_WORKSPACE: 'true' };
const settings = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  general: { maxAttempts: 1 },
};

export default defineAdapter({
  name: 'gemini',
  command: ['gemini', '--acp'],
  install: 'npm install --global @google/gemini-cli',

  scripted: ({ url, key }) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key, ...trust },
    files: { '.gemini/settings.json': JSON.stringify(settings) },
  }),
  // A Google login works only with Google's own servers, so this is a key in the file that the CLI reads for one.
  savedLogin: ({ url, key }) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, ...trust },
    files: { '.gemini/settings.json': JSON.stringify(settings) },
    login: { '.gemini/.env': `GEMINI_API_KEY=${key}\n` },
  }),
  changes: [
    'Model retries are off (general.maxAttempts)',
    'The workspace is trusted (GEMINI_CLI_TRUST_WORKSPACE=true)',
    'The login method is an API key (security.auth.selectedType)',
  ],
  dialect: {
    sideCalls: [
      {
        name: 'model router',
        matches: ({ outputSchema }) => JSON.stringify(outputSchema ?? {}).includes('"complexity_score"'),
        // A high score routes to a model whose retries general.maxAttempts does not limit.
        answer: () => JSON.stringify({ complexity_reasoning: 'Scripted.', complexity_score: 1 }),
      },
    ],
  },
  loggedOut: {},
  live: { env: trust },
  credentials: {
    env: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    files: ['.gemini/oauth_creds.json', '.gemini/settings.json'],
  },
  cli: 'gemini',
  interactive: {
    args: ['--approval-mode', 'default'],
    mode: 'default, which asks before edits and commands',
    argsByMode: { yolo: ['--approval-mode', 'yolo'] },
    firstRun: ({ env }) =>
      env.GOOGLE_GEMINI_BASE_URL
        ? {
            files: {
              '.gemini/settings.json': JSON.stringify({
                ...settings,
                // Release 0.35 does not know the variable, and asks whether to trust the folder.
                security: { ...settings.security, folderTrust: { enabled: false } },
                // On a busy machine, a quick command on the CLI's own terminal came back with no output.
                tools: { shell: { enableInteractiveShell: false } },
              }),
            },
          }
        : {},
    changes: [
      'In the CLI with the scripted model, commands run on pipes (tools.shell.enableInteractiveShell)',
      'In the CLI with the scripted model, no folder needs to be trusted (security.folderTrust)',
    ],
    ready: /Type your message/,
    busy: /\(esc to cancel/,
    dialog: /● 1\. Allow once/,
  },
  doctor: {
    displayName: 'Gemini CLI',
    install: 'npm install --global @google/gemini-cli',
    task: ({ prompt }) => ({
      args: ['--approval-mode', 'auto_edit', '--prompt', prompt],
      // Without NO_BROWSER, an expired login would open one.
      env: { ...trust, NO_BROWSER: 'true' },
      // By default it retries for four minutes.
      files: { '.gemini/settings.json': JSON.stringify({ general: { maxAttempts: 2 } }) },
    }),
    settings: {
      env: [
        ...['GEMINI_MODEL', 'GOOGLE_GEMINI_BASE_URL', 'GOOGLE_GENAI_USE_GCA', 'GOOGLE_GENAI_USE_VERTEXAI'],
        ...['GOOGLE_APPLICATION_CREDENTIALS', 'GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_LOCATION'],
      ],
      files: ['.gemini/settings.json', '.gemini/.env', '.gemini/google_accounts.json'],
      reference: /\$\{?(\w+)/,
    },
    movedBy: { GEMINI_CLI_HOME: '' },
  },
  authPaths: ['.gemini'],
  // It has no login subcommand, and asks how to log in when it starts.
  authCommand: 'gemini',

  capabilities: ['loadSession', 'image', 'audio', 'embeddedContext', 'modes'],
  modes: { asks: 'default', permitsMost: ['yolo'] },
  isolation: {
    policy: {
      '*': { read: 'runs' },
      // Its file tools never leave the workspace.
      default: { ...everyChange('asks'), outsideWrite: 'blocked' },
      autoEdit: { ...everyChange('asks'), write: 'runs', outsideWrite: 'blocked' },
      yolo: { ...everyChange('runs'), outsideWrite: 'blocked' },
      plan: everyChange('blocked'),
    },
  },
  model: { select: 'gemini-3.5-flash-lite', onWire: 'gemini-3.5-flash-lite' },
  knownFailures: [
    {
      check: 'tool.works',
      symptom: 'With a client that offers files and terminals, a file write had no effect',
      reason:
        "It cannot create a file through the client: it takes the client's not-found error for a failure to read.",
      version: 'Gemini CLI 0.72.0',
    },
    {
      check: 'wire.absolute-paths',
      symptom: 'The path "CANARY-FILE.txt" in a diff is not absolute',
      reason: "A replayed diff carries only the file's name.",
      version: 'Gemini CLI 0.72.0',
    },
    {
      check: 'process.exit-on-eof',
      symptom: 'With a session that has an MCP server, the agent was still running',
      reason: 'A connected MCP server keeps it alive after stdin closes.',
      version: 'Gemini CLI 0.72.0',
    },
    { ...cutReplyEndsNormally, versions: '<1.0.0', version: 'Gemini CLI 0.72.0' },
    { ...emptyStreamEndsNormally, versions: '<1.0.0', version: 'Gemini CLI 0.72.0' },
    { ...failedCommandCompletes, versions: '<1.0.0', version: 'Gemini CLI 0.72.0' },
    {
      check: 'load.replay-first',
      symptom: 'History was replayed after the response to session/load',
      reason: 'It starts the replay, and answers the load without waiting for it.',
      versions: '<0.72.0',
    },
    {
      check: 'load.fresh-process',
      symptom: 'No previous sessions found for this project',
      reason: 'A load in the minute in which the session began overwrites the saved session before it reads it.',
      versions: '>0.35.3 <0.72.0',
    },
    {
      check: 'process.no-orphans',
      symptom: /^After SIGTERM, the agent exited and left|^The agent was still running .* after SIGTERM/,
      reason: 'Its launcher does not pass SIGTERM on to the process that does the work.',
      versions: '<0.72.0',
    },
  ],
});
