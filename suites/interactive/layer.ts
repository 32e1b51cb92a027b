import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const interactive = defineLayer({
  id: 'interactive',
  title: 'Interactive validation',
  typicalSeconds: 40,
  file: fileURLToPath(new URL('interactive.test.ts', import.meta.url)),
  speaks: ['acp', 'cli'],
  grounds,
  checks: {
    'interactive.version': "The agent's own CLI states its version.",
    'interactive.turn': "In the CLI and over ACP, a turn shows the model's reply.",
    'interactive.read': 'In the CLI and over ACP, the agent lists a folder and reads a file in it.',
    'interactive.write': 'In the CLI and over ACP, an allowed write makes the file.',
    'interactive.command': 'In the CLI and over ACP, an allowed command runs in the workspace.',
    'interactive.deny-retry': 'In the CLI and over ACP, a denied write changes nothing, and works when it is retried.',
    'interactive.cancel': 'In the CLI and over ACP, a cancel drops the model request, and the next turn works.',
    'interactive.cancel-command': 'In the CLI and over ACP, a cancel ends the command that is running.',
    'interactive.person': 'Each step that a person recorded for this digest or version worked.',
  },
});

export type InteractiveCheck = keyof typeof interactive.checks;
export const { defineScenario, defineTopic, stop, blockedBy } = interactive;
