import { defineConfig } from 'vitest/config';

// The inner loop. List a file here if it starts no whole run, and needs no Docker, browser or real program.
// `npm test` runs these too.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    testTimeout: 60_000,
    maxWorkers: '100%',
    include: [
      'acp/{client-services,connection,failure-words,legal-variants,line-reader,model-choice,schema}.test.ts',
      'acp-v2/messages.test.ts',
      'agents/table.test.ts',
      'canopy/{fake,settings}.test.ts',
      'cli/matrix.test.ts',
      'config/{command,shipped,words}.test.ts',
      'discord/{chat-turn,fake-rest,gateway-log,substitute}.test.ts',
      'doctor/{classify,retry-watch,windows}.test.ts',
      'evidence/{redactor,secret-names,transcript}.test.ts',
      'inspection/readers.test.ts',
      'interception/interceptor.test.ts',
      'isolation/sandbox-causes.test.ts',
      'kubernetes/watch.test.ts',
      'model/{adapters,any-json,any-tool,apis,attachments,classification,cut-bytes,sdks,serve,tool-mapping}.test.ts',
      'openclaw/{gateway-parts,pdf,readers}.test.ts',
      'package/{manual,schemas,shipped}.test.ts',
      'pod/{channels,parsing,registry-login}.test.ts',
      'reports/{baseline,merge,progress}.test.ts',
      'rollback/health.test.ts',
      'suite/{check,check-list,sharing,wait}.test.ts',
    ],
  },
});
