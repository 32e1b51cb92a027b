import { canary } from 'agent-canary/vitest';

export default canary({
  suites: [
    { id: 'rules', title: 'House rules', file: 'canary/rules.canary.ts' },
    { id: 'services', title: 'Chat and services', file: 'canary/services.canary.ts' },
    { id: 'gateway', title: 'Gateway rules', file: 'canary/gateway.canary.ts' },
    { id: 'cancel', title: 'Cancelling', file: 'canary/cancel.canary.ts' },
    { id: 'sessions', title: 'Sessions', file: 'canary/sessions.canary.ts' },
  ],
});
