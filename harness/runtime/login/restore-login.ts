import { posix } from 'node:path';
import { HarnessError } from '../../base/errors.ts';
import { secrecyOf } from '../../evidence/secret-names.ts';
import { runToEnd } from '../run-to-end.ts';
import type { TargetEnvironment } from '../runtime.ts';
import { LOGIN_PATH } from './login-volume.ts';

/** The others are logs and settings, whose words must stay readable in the report. */
const CREDENTIAL_FILE = /auth|cred|login|account/i;
/** As a variable, such a name only chooses where keys are kept. As a file, it holds them. */
const KEY_STORE = /key(?:ring|chain|vault)/i;

const COPY = 'cd "$0" && cp -R . "$1" && find . -type f';

function holdsCredentials(name: string): boolean {
  return CREDENTIAL_FILE.test(name) || KEY_STORE.test(name) || secrecyOf(name) !== 'setting';
}

/** Copies the saved login into the environment's home, and gives the content of the files that look like credentials. */
export async function restoreLogin(environment: TargetEnvironment): Promise<string[]> {
  const { home } = environment.paths;
  const { stdout, stderr, code } = await runToEnd(environment, ['/bin/sh', '-c', COPY, LOGIN_PATH, home]);
  if (code !== 0)
    throw new HarnessError(`Cannot use the saved login (${String(stderr).trim()}). Run \`agent-canary login\` again.`);
  const files = String(stdout)
    .split('\n')
    .filter((file) => holdsCredentials(posix.basename(file)));
  return Promise.all(files.map(async (file) => String((await environment.files.read(posix.join(home, file))) ?? '')));
}
