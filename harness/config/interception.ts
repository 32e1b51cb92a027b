/** JSON for a 200, or a function that gives JSON or a whole response. */
export type ProviderAnswer = object | ((request: Request) => object | Promise<object>);

/** How the canary answers as an agent's provider, so that the agent keeps the provider and URL that it ships with. */
export interface InterceptSettings {
  /** By `[METHOD ]host/path`, in which `*` is any text. They come before the built-in answers and the model. */
  answers?: Record<string, ProviderAnswer>;
  /** The login method to use when the agent asks for a login. The default is one that looks like an API-key login. */
  authMethod?: string;
}

export const ROUTE = /^(?:(?<method>[A-Z]+) +)?(?<address>[\w*.-]+\/[^\s?]*)$/i;

const KEY_VARIABLES = [
  'OPENAI_API_KEY',
  'ANTHROPIC_API_KEY',
  'GEMINI_API_KEY',
  'GOOGLE_API_KEY',
  'GOOGLE_GENERATIVE_AI_API_KEY',
  'OPENROUTER_API_KEY',
  'CEREBRAS_API_KEY',
  'DASHSCOPE_API_KEY',
  'DEEPSEEK_API_KEY',
  'GROQ_API_KEY',
  'KIMI_API_KEY',
  'LLM_API_KEY',
  'MINIMAX_API_KEY',
  'MISTRAL_API_KEY',
  'MOONSHOT_API_KEY',
  'XAI_API_KEY',
  'ZAI_API_KEY',
];

/** The key in each provider's usual variable. */
export function providerKeys(key: string): Record<string, string> {
  return Object.fromEntries(KEY_VARIABLES.map((name) => [name, key]));
}
