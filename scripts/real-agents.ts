/** The built-in adapters whose agents we can install, by the folder in fixtures/ that pins them. */
export const REAL_AGENTS = {
  agents: ['codex', 'claude', 'gemini', 'opencode'],
  'more-agents': ['copilot', 'grok', 'hermes', 'kimi', 'pi', 'kilo', 'qwen', 'vibe'],
};
