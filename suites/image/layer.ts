import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const image = defineLayer({
  id: 'image',
  title: 'Image inspection',
  side: 'image',
  file: fileURLToPath(new URL('image.test.ts', import.meta.url)),
  speaks: ['acp', 'cli'],
  grounds,
  checks: {
    'image.digest': 'The image is pinned by its digest, which is the expected one.',
    'image.platforms': 'The manifest lists each expected platform.',
    'image.pr-head':
      "The image was built from the pull request's head, or only documentation has changed since. Where variants share a tag, it is the one that was asked for.",

    'image.gateway-version': "The gateway's version is in the expected range.",
    'image.adapter-version': "The ACP adapter's version is in the expected range.",
    'image.cli-version': "The agent CLI's version is in the expected range.",

    'image.agent-binary': "The agent command's program is on PATH.",
    'image.entrypoint': 'The programs that the entrypoint starts are installed.',
    'image.healthcheck': 'The programs that the healthcheck runs are installed.',
    'image.stock-start': 'Started with no arguments, the image accepts its own command line.',

    'image.non-root': "The image's user is not root.",
    'image.writable': "The image's user can write its home and its auth folders, with no volume mounted.",
    'image.no-credentials': 'No credential is baked into ENV, labels or the build history.',
    'image.login-survives': 'A saved login works in a new container, and again after the agent restarts.',

    'image.defaults': 'The user, working folder, entrypoint, command and agent command are the expected ones.',
    'image.variables': "The image's ENV is as the config expects.",
    'image.files': 'The files that the config lists are as it expects.',
    'image.commands': 'The commands that the config lists end as it expects.',
  },
});

export const { defineScenario, defineTopic, stop, blockedBy } = image;
