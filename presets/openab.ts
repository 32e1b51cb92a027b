import type { Preset } from '../harness/config/preset.ts';

const BARE_TAG = 'ghcr.io/openabdev/openab:pr{pr}';
const PLATFORMS = ['linux/amd64', 'linux/arm64'];
const RUST_SOURCES = ['src/**', 'crates/**', 'Cargo.*'];
const AGENT_VARIANTS = [
  'agentcore',
  'antigravity',
  'claude',
  'codex',
  'copilot',
  'cursor',
  'devin',
  'gemini',
  'grok',
  'hermes',
  'kimi',
  'kiro',
  'mimocode',
  'native',
  'opencode',
  'pi',
];

export const openab: Preset = {
  name: 'openab',
  repository: {
    name: 'openabdev/openab',
    image: `${BARE_TAG}-{variant}`,
    imageByVariant: { default: BARE_TAG, unified: BARE_TAG },
    variants: ['default', 'unified', ...AGENT_VARIANTS],
    releases: { image: 'ghcr.io/openabdev/openab:{tag}-{variant}', variants: AGENT_VARIANTS, platforms: PLATFORMS },
    preview: {
      workflow: 'pr-preview.yml',
      ref: 'main',
      inputs: { pr_number: '{pr}', variant: '{variant}' },
      variantVariable: 'VARIANT',
    },
    requiredWorkflows: ['docker-smoke-test.yml', 'docker-smoke-test-unified.yml'],
    workflowPaths: {
      'docker-smoke-test.yml': ['Dockerfile*', ...RUST_SOURCES],
      'docker-smoke-test-unified.yml': ['Dockerfile.unified', ...RUST_SOURCES, 'openab-agent/**', 'agy-acp/**'],
    },
    docs: ['docs/**', '*.md', '**/README.md', 'LICENSE'],
  },
  gateway: {
    name: 'OpenAB',
    program: 'openab',
    commandVariable: 'OPENAB_AGENT_COMMAND',
    authCommandVariable: 'OPENAB_AGENT_AUTH_COMMAND',
    agentEnv: ['HOME', 'PATH', 'USER'],
    agentEnvDefaults: { USER: 'agent' },
    startedWithoutConfig: /failed to read \S*config|config loaded|no adapter configured/,
    needs: {
      numericRequestIds: true,
      flatOptions: true,
      limitsMs: {
        initialize: 30_000,
        'session/new': 120_000,
        'session/load': 30_000,
        'session/set_config_option': 30_000,
      },
    },
  },
  platforms: PLATFORMS,
};
