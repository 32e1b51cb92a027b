import { canary } from 'agent-canary/vitest';

export default canary({
  suites: [
    { id: 'rules', title: 'House rules', file: 'canary/rules.canary.ts' },
    { id: 'services', title: 'Chat and services', file: 'canary/services.canary.ts' },
  ],
});
