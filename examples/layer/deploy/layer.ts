import { defineLayer } from 'agent-canary';

export const deploy = defineLayer({
  id: 'deploy',
  title: 'Deploy approval',
  file: 'deploy/deploy.canary.ts',
  checks: {
    'deploy.approved': 'A deploy that the user approves reaches the service exactly once.',
    'deploy.refused': 'A deploy that the user refuses never reaches the service.',
  },
  settings: (z) => ({
    /** The shell command that posts to the URL after it. */
    client: z.string().min(1).default('curl -fsS -X POST'),
  }),
});
