import { overrideName } from './overrides.ts';
import type { EvidenceProblem, Finding } from './report-schema.ts';

/** Fixed wording, so that a finding is safe to share. `advice.ts` makes it more exact where it can. */
export const FINDINGS = {
  RUNTIME_NOT_INSTALLED: {
    category: 'discovery',
    summary: 'The executable was not found.',
    action: 'Install the CLI, or give its path in `<override>`.',
  },
  RUNTIME_UNEXECUTABLE: {
    category: 'discovery',
    summary: 'The executable was found, but did not answer `--version`.',
    action:
      'Reinstall it, or check its file mode, its interpreter, the order of PATH, and that it was built for this platform.',
  },
  UNSUPPORTED_VERSION: {
    category: 'discovery',
    summary: 'This version is older than the adapter supports.',
    action: 'Update the CLI.',
  },
  AUTHENTICATION_FAILED: {
    category: 'authentication',
    summary: 'The CLI started, but found no credential, or the provider refused it.',
    action: 'Log in again or renew the key, and check that the account may use the model.',
  },
  RATE_LIMITED: {
    category: 'rate-limit',
    summary: 'The provider refused the request because of a rate limit, a quota or an empty balance.',
    action: "Wait for the limit to reset, or check the account's plan and billing.",
  },
  NETWORK_FAILED: {
    category: 'network',
    summary: 'The provider could not be reached, or answered with a server error.',
    action: "Check DNS, the proxy, the firewall, the trusted certificates and the provider's status page.",
  },
  PERMISSION_FAILED: {
    category: 'permissions',
    summary: 'A sandbox, an approval rule or the file system stopped the work.',
    action: "Allow writes in the workspace, and check that the CLI's sandbox can start on this machine.",
  },
  CONFIGURATION_FAILED: {
    category: 'configuration',
    summary: "The CLI's settings, or an MCP server, plugin, hook or model that they name, did not work.",
    action: 'Fix the settings file, or turn the integration off.',
  },
  RUNTIME_TIMEOUT: {
    category: 'runtime',
    summary: 'The task did not end within the time limit.',
    action: 'Raise `--timeout`, or look for a slow model, an MCP server that never starts, or a stuck child process.',
  },
  RUNTIME_FAILED: {
    category: 'runtime',
    summary: 'The CLI failed, with no error of a known kind.',
    action: 'Read its output with `agent-canary test --runtime <runtime> --json`.',
  },
  EVIDENCE_MISSING: {
    category: 'evidence',
    summary: 'The CLI exited with code 0, but did not write the file.',
    action: "Check that the CLI's file tools are on, and that its model calls tools and follows instructions.",
  },
  CLEANUP_FAILED: {
    category: 'cleanup',
    summary: 'Files or processes of the run survived its cleanup.',
    action: "The doctor's text output names them. End the processes, delete the folders, and look for file locks.",
  },
  HARNESS_ERROR: {
    category: 'runtime',
    summary: 'The doctor or the adapter failed, so this says nothing about the CLI.',
    action: "Fix the cause that the doctor's text output gives, or report it as a defect in agent-canary.",
  },
  LIVE_CHECK_NOT_RUN: {
    category: 'runtime',
    summary: 'The CLI starts, but was given no task.',
    action: 'Add `--scripted` to test the installation for free, or `--live` to test your login too.',
  },
  LIVE_CHECK_UNSUPPORTED: {
    category: 'runtime',
    summary: 'The CLI starts, but its adapter cannot give it this task.',
    action: 'Give the adapter a `doctor` key, and for `--scripted` also a `scripted` key.',
  },
} as const;

export type Code = keyof typeof FINDINGS;

const WRONG_EVIDENCE: Record<EvidenceProblem, string> = {
  missing: FINDINGS.EVIDENCE_MISSING.summary,
  'not-json': 'The CLI wrote the file, but it is not JSON.',
  'wrong-token': "The CLI wrote the file, but it does not hold this run's token.",
  'extra-fields': 'The CLI wrote the token, but added fields that were not asked for.',
  'extra-files': 'The CLI wrote the file, but also others that were not asked for.',
};

export function finding(code: Code): Finding {
  return { code, ...FINDINGS[code] };
}

export function evidenceFinding(problem: EvidenceProblem): Finding {
  return { ...finding('EVIDENCE_MISSING'), summary: WRONG_EVIDENCE[problem] };
}

/** A timeout after an error, which more time would not mend. */
export function stalledFinding(): Finding {
  return { ...finding('RUNTIME_TIMEOUT'), action: 'Fix the error before this one: the CLI did not get past it.' };
}

export function withRuntime(action: string, runtime: string): string {
  return action.replace('<override>', overrideName(runtime, 'COMMAND')).replace('<runtime>', runtime);
}
