import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { secretsInSpec } from '../../harness/cli/rollout/secrets.ts';
import { secretsOf, withOnlyLogin } from '../../harness/engine/credentials.ts';
import { findBakedCredentials } from '../../harness/evidence/baked-credentials.ts';
import { secretArguments } from '../../harness/evidence/named-secrets.ts';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { isSecretName, secrecyOf } from '../../harness/evidence/secret-names.ts';
import { maskAssignments, maskProgram, maskVariables } from '../../harness/layers/doctor/secrets.ts';
import { maskSecrets } from '../../harness/runtime/command/words.ts';

const VALUE = 'made-up-value-0123';
const NAMES = {
  certain: `GH_PAT SSH_PASSPHRASE OPENAI_API_KEY APIKEY apiKey APIKey PGPASSWORD passWord _authToken GITHUB_TOKEN_2 GHPAT
    AWS_SECRET_ACCESS_KEY GOOGLE_APPLICATION_CREDENTIALS INPUT_TOKEN CLAUDE_MAX_TOKEN MINIMAX_API_KEY NO_REPLY_PASSWORD
    KEYCLOAK_CLIENT_SECRET KEYCLOAKSECRET KEYRING_PASSWORD SOURCE_TOKEN FILE_SECRET`,
  likely: 'MODEL_KEY DB_PASS SSHPASS MYSQL_PWD GPG_KEY DOTENV_KEY DAEMONKEY sessionKey SESSION_COOKIE',
  possible: `KEY API_KEYS GITHUB_TOKENS TOKEN_GITHUB SECRET_KEY_BASE VAULT_SECRET_ID AWS_ACCESS_KEY_ID PAT_GITHUB SECRET_URL
    KEY_FILE_BASE64 CREDENTIALS_JSON API_KEY_FOR_BACKEND API_KEY_MS KEYSTORE apiKeyHelper`,
  location: 'API_KEY_FILE KEYFILE tokenPath PASSWORD_STORE_DIR api_key_env',
  setting: `MAX_TOKENS maxTokens MAXTOKENS CLAUDE_CODE_MAX_OUTPUT_TOKENS TOKEN_SOURCE TOKENSOURCE API_KEY_SOURCE TOKEN_LIMIT
    TOKEN_TTL_MS TOKEN_URL KEYBOARD KEYCLOAK_REALM TOKENIZERS_PARALLELISM PATH PATTERN COMPAT PWD OLDPWD GIT_ASKPASS BYPASS
    PASS_THROUGH MONKEY AUTHOR SSH_AUTH_SOCK SECRET_NAME SSH_PUBLIC_KEY env_key`,
};
const TABLE = Object.entries(NAMES).flatMap(([secrecy, names]) => names.split(/\s+/).map((name) => [name, secrecy]));

function masks(teach) {
  const redactor = new Redactor();
  teach(redactor);
  return redactor.text(VALUE) !== VALUE;
}

test.for(TABLE)('%s is %s, wherever it stands', ([name, secrecy]) => {
  const env = { [name]: VALUE };
  const command = ['agent', `--${name.replaceAll('_', '-')}`, VALUE];
  const masked = {
    variable: secretsOf({ env }).includes(VALUE),
    gatewaySetting: secretsOf({ env: {}, gateway: { settings: { deep: { [name]: [VALUE] } } } }).includes(VALUE),
    option: secretsOf({ env: {}, command }).includes(VALUE),
    commandLine: !maskSecrets(`${name}=${VALUE} agent`).includes(VALUE),
    manifest: secretsInSpec({ env: [{ name, value: VALUE }] }).includes(VALUE),
    doctorVariable: masks((redactor) => maskVariables(env, redactor)),
    doctorOption: masks((redactor) => maskProgram({ command, env: {} }, redactor)),
    doctorOutput: masks((redactor) => maskAssignments(`error: ${JSON.stringify(env)}`, redactor)),
  };
  const isSecret = !['location', 'setting'].includes(secrecy);
  expect(Object.keys(masked).filter((where) => masked[where] !== isSecret)).toEqual([]);
  expect(secrecyOf(name)).toBe(secrecy);

  const kept = withOnlyLogin({ env, credentials: { env: [name], files: [] } });
  expect([name in kept.env, kept.credentials.env.includes(name)]).toEqual(Array(2).fill(secrecy === 'setting'));
  expect(findBakedCredentials({ env }).some(({ doubtful }) => !doubtful)).toBe(secrecy === 'certain');
});

describe('in any style', () => {
  const seeded = { seed: 13, numRuns: 1000 };
  const capital = (word) => word[0].toUpperCase() + word.slice(1);
  const style = fc.constantFrom(
    (words) => words.join('_').toUpperCase(),
    (words) => `--${words.join('-')}`,
    (words) => words.join('.'),
    (words) => words.map(capital).join(''),
    (words) => words.join('').toUpperCase(),
  );
  const owner = fc.array(fc.constantFrom('my', 'openai', 'max', 'file', 'source', 'keyboard', 'limit', 'pg'), {
    maxLength: 3,
  });
  const secret = fc.constantFrom(['api', 'key'], ['token'], ['secret'], ['password'], ['passphrase'], ['credential']);

  test("a secret's word makes a secret, whatever is before it and whatever unknown word follows", () => {
    const after = fc.array(fc.constantFrom('prod', 'github', 'value', 'json', '2', 'old'), { maxLength: 2 });
    fc.assert(
      fc.property(style, owner, secret, after, (write, ...parts) => {
        expect(isSecretName(write(parts.flat()))).toBe(true);
      }),
      seeded,
    );
  });

  test('a property of a secret is a setting', () => {
    const property = fc.constantFrom('source', 'limit', 'type', 'ttl', 'name');
    fc.assert(
      fc.property(style, owner, secret, property, (write, ...parts) => {
        expect(secrecyOf(write(parts.flat()))).toBe('setting');
      }),
      seeded,
    );
  });
});

test.for([
  [['--token-limit', '100000', '--keyring', 'system', '--no-token', 'serve', '--key', './id.pem'], []],
  [
    ['--passphrase=two words', '--gh-pat', 'one'],
    ['two words', 'one'],
  ],
  [['--secret', '/Ab3dEfGh1jKlMn0pQrStUv+x'], ['/Ab3dEfGh1jKlMn0pQrStUv+x']],
  [['env', 'A_TOKEN=one', 'agent', 'token', 'refresh'], ['one']],
  [['-c', 'provider.api_key="one"'], ['one']],
  [['--settings', '{"apiKey": "one", "model": "two"}'], ['one']],
  [
    ['sh', '-c', `A_TOKEN=one agent --api-key 'two words' --password "$B" --acp`],
    ['one', 'two words'],
  ],
])('the secrets among %j', ([command, secrets]) => {
  expect(secretArguments(command)).toEqual(secrets);
});

test('prose and counts in output are left alone', () => {
  const text = 'Unexpected token: identifier. Unknown key: sandbox. PASS: startup. {"input_tokens": 1234567}';
  const redactor = new Redactor();
  maskAssignments(text, redactor);
  expect(redactor.text(text)).toBe(text);
});
