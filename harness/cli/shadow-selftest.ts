import { type Command, InvalidArgumentError } from 'commander';
import { safeJson } from '../../reports/render/plain-text.ts';
import { pick, suggest } from '../base/suggest.ts';
import { userPath } from '../base/user-paths.ts';
import { Redactor } from '../evidence/redactor.ts';
import { LEVELS } from '../layers/canopy/shadow/criteria.ts';
import type { Pack } from '../layers/canopy/shadow/pack-schema.ts';
import { shadowSelftest } from '../layers/canopy/shadow/selftest.ts';
import { type Options, resolveSettings } from '../layers/canopy/shadow/settings.ts';
import { findProjectRoot } from '../plan/project-root.ts';
import { notify } from './print.ts';
import { loadProjectConfig } from './project-config.ts';

export function define(command: Command): void {
  command
    .option('--base-url <url>', 'the node (default with a key: http://localhost:7770; with nothing: the fake)')
    .option('--api-key <key>', 'the key itself; other users of the machine can see it, so prefer a file')
    .option('--api-key-file <path>', 'a file with the key (else api_key in --config, else CANOPYKIT_API_KEY)', path)
    .option('--agent-id <id>', "the agent's username or user id, or a label; needed for a live node")
    .option('--config <path>', "CanopyKit's JSON config, used instead of the project's canopy settings")
    .option('--data-dir <path>', 'where the cursor is kept (default: data/canopykit)', path)
    .option('--polls <n>', 'how many times to poll the feed (default: 3)', number)
    .option('--poll-interval <seconds>', 'the wait between polls (default: 0)', number)
    .option('--heartbeat-fallback <seconds>', 'the quiet time before the heartbeat takes over (default: 30)', number)
    .option('--request-timeout <seconds>', 'the limit for each request (default: 10)', number)
    .option('--event-limit <n>', 'events on a page (default: 20)', number)
    .option('--inbox-limit <n>', 'inbox items on a page (default: 5)', number)
    .option('--min-validation-level <level>', 'compatibility_pass (default) or full_pass', level)
    .option('--allow-writes', 'consent to one test post, in --test-channel')
    .option('--test-channel <id>', 'the channel for that post')
    .option('--fake', 'run on the bundled fake node, even if a live one is configured')
    .option('--fault <names>', 'faults for the fake node, comma-separated', (name, all: string[] = []) => [
      ...all,
      name,
    ])
    .action(async ({ fault, ...flags }: Options & { fault?: string[] }) => {
      const project = flags.config === undefined ? (await loadProjectConfig()).canopy : undefined;
      const root = project ? findProjectRoot(process.cwd()) : process.cwd();
      const settings = resolveSettings({ ...project, ...flags, faults: fault }, root, process.env);
      const { pack } = await shadowSelftest(settings, new Redactor());
      console.log(safeJson(pack));
      notify(...summary(pack));
      if (!pack.validation.meets_minimum) process.exitCode = 1;
    });
}

/** The project's folder, from which the config's paths are taken, may be above the current one. */
function path(text: string): string {
  return text.trim() && userPath(text.trim(), process.cwd(), process.env);
}

function number(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a number.');
}

function level(text: string): Options['minValidationLevel'] {
  const [, ...choices] = LEVELS;
  const chosen = pick(text.replaceAll('-', '_'), choices);
  if (chosen) return chosen;
  throw new InvalidArgumentError(suggest(text, choices));
}

function summary({ node, base_url, validation }: Pack): string[] {
  const { status, findings, meets_minimum, min_validation_level, next_step } = validation;
  const where = node.kind === 'fake' ? 'the bundled fake node' : `the live node at ${base_url}`;
  const below = status !== 'failed' && !meets_minimum ? `, which is below the minimum, ${min_validation_level}` : '';
  const details = new Set(findings.map((finding) => `  ${finding.level}: ${finding.detail}`));
  return [`${status} on ${where}${below}.`, ...details, next_step];
}
