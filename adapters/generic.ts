import { defineAdapter } from '../harness/config/adapter.ts';

/** For an agent that we have never seen: the variables that the providers' own SDKs read. */
export default defineAdapter({
  name: 'generic',
  generic: true,

  scripted: ({ url, key }) => ({
    env: {
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_BASE: `${url}/v1`,
      OPENAI_API_KEY: key,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
    },
  }),
});
