import { defineAdapter } from '../harness/config/adapter.ts';
import { providerKeys } from '../harness/config/interception.ts';

/** For an agent that we have never seen: the variables that the providers' own SDKs read, and interception. */
export default defineAdapter({
  name: 'generic',
  generic: true,

  intercept: {},
  scripted: ({ url, key }) => ({
    env: {
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_BASE: `${url}/v1`,
      ANTHROPIC_BASE_URL: url,
      GOOGLE_GEMINI_BASE_URL: url,
      ...providerKeys(key),
      // goose picks no provider by its key, and its error names no variable.
      GOOSE_PROVIDER: 'openai',
      GOOSE_MODEL: 'gpt-4o',
    },
  }),
});
