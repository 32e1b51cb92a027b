import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inRange, versionIn } from '../../harness/base/versions.ts';
import { findBakedCredentials } from '../../harness/evidence/baked-credentials.ts';
import { isAsleep } from '../../harness/layers/image/stock-start.ts';
import { agentProgramOf, healthcheckCommand, programsOf } from '../../suites/image/command-programs.ts';

const SHAPED = `ghp_${'a1B2'.repeat(9)}`;
const seeded = { seed: 3, numRuns: 300 };

describe('baked credentials', () => {
  test.for([
    [{ env: { MY_API_KEY: 'made-up-value' } }, 'ENV MY_API_KEY'],
    [{ env: { INNOCENT: SHAPED } }, 'ENV INNOCENT'],
    [{ env: { MODEL_KEY: SHAPED } }, 'ENV MODEL_KEY'],
    [{ env: { MIRROR: 'https://bot:made-up-value@mirror.test' } }, 'ENV MIRROR'],
    [{ env: { AGENT_COMMAND: 'env BOT_TOKEN=made-up-value agent' } }, 'BOT_TOKEN in ENV AGENT_COMMAND'],
    [{ env: {}, labels: { note: SHAPED } }, 'LABEL note'],
    [{ env: {}, history: ['', '|1 NPM_TOKEN=made-up-value /bin/sh -c npm ci'] }, 'NPM_TOKEN in build step 2'],
    [{ env: {}, history: ['RUN npm config set //r.test/:_authToken="made up value"'] }, '_authToken in build step 1'],
    [{ env: { A_SECRET: 'made-up-value' }, history: ['ENV A_SECRET=made-up-value'] }, 'ENV A_SECRET'],
  ])('%j has one', ([image, where]) => {
    expect(findBakedCredentials(image)).toEqual([{ where, value: expect.any(String), doubtful: false }]);
  });

  test('what official base images and ordinary settings hold is none', () => {
    const env = {
      GPG_KEY: '0123456789ABCDEF0123456789ABCDEF01234567',
      MAX_TOKENS: '100000',
      TOKENIZERS_PARALLELISM: 'disabled',
      BOT_TOKEN_FILE: '/run/secrets/bot',
      GOOGLE_APPLICATION_CREDENTIALS: '/etc/key.json',
      OPENAI_API_KEY: '',
    };
    const history = [
      'ARG NPM_TOKEN',
      'RUN --mount=type=secret,id=token TOKEN="$(cat /run/secrets/token)" git clone https://x:$TOKEN@git.test/a',
      'RUN for key in 0123456789ABCDEF; do gpg --recv-keys "$key"; done; useradd --disabled-password agent',
    ];
    expect(findBakedCredentials({ env, history })).toEqual([]);
  });

  test('the place never holds the value', () => {
    fc.assert(
      fc.property(fc.string(), fc.string(), (before, after) => {
        const found = findBakedCredentials({ env: {}, history: [`${before} ${SHAPED}${after}`] });
        expect(found.length).toBeGreaterThan(0);
        expect(JSON.stringify(found.map(({ where }) => where))).not.toContain(SHAPED);
      }),
      seeded,
    );
  });
});

describe('programs', () => {
  const names = (command) => programsOf(command).map(({ name }) => name);

  test.for([
    [['tini', '-g', '--', 'bot', 'run'], 'tini bot'],
    [['/usr/bin/env', '-u', 'A', 'K=V', 'agent', 'acp'], '/usr/bin/env agent'],
    [['entrypoint.sh', 'serve'], 'entrypoint.sh'],
    [healthcheckCommand(['CMD-SHELL', 'pgrep -x bot || exit 1']), '/bin/sh pgrep exit'],
    [
      healthcheckCommand(['CMD-SHELL', 'if A=1 timeout 5 curl "$URL" 2>&1 | grep -q ok; then true; fi']),
      '/bin/sh timeout curl grep true',
    ],
    [healthcheckCommand(['CMD-SHELL', '$CHECK --now; cd /app && ./probe']), '/bin/sh'],
    [healthcheckCommand(['CMD-SHELL', 'curl localhost &>/dev/null']), '/bin/sh curl'],
    [healthcheckCommand(['NONE']), ''],
  ])('%j starts %j', ([command, expected]) => {
    expect(names(command).join(' ')).toBe(expected);
  });

  test("a runtime's version is not taken for the agent's", () => {
    expect(agentProgramOf(['node', '/app/index.js'], undefined)).toBeUndefined();
    expect(agentProgramOf(['docker-entrypoint.sh', 'agent', 'acp'], 'agent')).toBe('agent');
    expect(agentProgramOf(['env', 'A=1', 'other'], 'agent')).toBe('other');
  });

  test('any script can be read', () => {
    const piece = fc.oneof(fc.string(), fc.constantFrom('${', '$(', '"', '||', 'env', 'sh -c', '>'));
    fc.assert(
      fc.property(fc.array(piece), (pieces) => names(['sh', '-c', pieces.join(' ')])[0] === 'sh'),
      seeded,
    );
  });
});

test.for([
  ['codex-cli 0.144.1\r\n', '0.144.1', '~0.144'],
  ['2.1.212 (Claude Code)', '2.1.212', '>=2.1 <3'],
  ['\u001b[1mbot\u001b[0m v0.9.0-beta.3', '0.9.0-beta.3', '0.9.x'],
  ['2026.06.19-20-24-33-653a7fb', '2026.6.19-20-24-33-653a7fb', '>=2026.06.01'],
])('%j is version %s, in %s', ([output, version, range]) => {
  expect(versionIn(output)).toBe(version);
  expect([inRange(version, range), inRange(version, '<0.1')]).toEqual([true, false]);
});

test('a container is asleep only while it has a live process, and none is at work', () => {
  expect([['Ss', 'Z'], ['Ss', 'Rl'], ['Zs'], []].map(isAsleep)).toEqual([true, false, false, false]);
});
