import { defineCanary } from 'agent-canary';

export default defineCanary({
  // The built-in stand-in for a chat gateway.
  gateway: 'control',
  targets: {
    mine: { adapter: './canary/my-agent.ts' },
    control: { adapter: 'control' },
  },
});
