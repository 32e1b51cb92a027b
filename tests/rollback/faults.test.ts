import { expect, test } from 'vitest';
import { rollback } from '../../suites/rollback/layer.ts';
import { runCanary } from '../support/run-canary.ts';
import { CONTROL_IMAGE, labelled, needsTestBed, useTestBed } from '../support/test-bed.ts';
import { buildImages, dockerfileOf } from './images.ts';

const bed = useTestBed();

/** Each case: the two images, whether the gateway runs, and every check that fails or warns, with words of its reason. */
const CASES = {
  'baseline-unwell': [
    ['unwell', 'control', true],
    {
      'baseline.health': 'healthcheck did not pass',
      'baseline.thread': 'went to a new session',
      'baseline.credentials': 'not logged in',
    },
  ],
  'baseline-forgets': [['forgets-history', 'control'], { 'baseline.session': 'lacks earlier turns' }],
  'both-fail-turns': [['fails-turn', 'fails-turn-too'], { 'baseline.turn': 'code 1', 'upgrade.turn': 'code 1' }],
  'candidate-unwell': [
    ['control', 'unwell', true],
    {
      'upgrade.health': 'healthcheck did not pass',
      'upgrade.thread': 'went to a new session',
      'upgrade.credentials': 'not logged in',
    },
  ],
  'candidate-forgets': [['control', 'forgets-history'], { 'upgrade.session': 'lacks earlier turns' }],
  'moves-state': [
    ['control', 'moves-state', true],
    { 'rollback.thread': 'went to a new session', 'rollback.credentials': 'not logged in' },
  ],
  'moves-sessions': [['control', 'moves-sessions'], { 'rollback.session': 'Session not found' }],
  'new-format': [['control', 'new-format'], { 'rollback.session': 'loses the sessions that the candidate began' }],
  'spoils-home': [['versioned', 'versioned-2'], { 'rollback.health': 'stock command', 'rollback.turn': 'code 1' }],
};

test('every check has a case that turns it red', () => {
  const red = Object.values(CASES).flatMap(([, expected]) => Object.keys(expected));
  expect(new Set(red)).toEqual(new Set(Object.keys(rollback.checks)));
});

test('each fault fails its own checks and no others', { timeout: 900_000 }, async (context) => {
  needsTestBed(context);
  const names = ['unwell', 'forgets-history', 'fails-turn', 'moves-state', 'moves-sessions', 'new-format', 'versioned'];
  const images = {
    ...(await buildImages(bed, names)),
    control: CONTROL_IMAGE,
    'fails-turn-too': await bed.build(`${dockerfileOf('fails-turn')}\nLABEL too=yes`),
    'versioned-2': await bed.build(dockerfileOf('versioned').replace('VERSION=1', 'VERSION=2')),
  };
  const targets = Object.entries(CASES).map(([name, [[baseline, candidate, gateway]]]) => [
    name,
    {
      image: images[candidate],
      baseline: { image: images[baseline], compare: false },
      ...(!gateway && { gateway: false }),
      timeouts: { grace: 3000 },
    },
  ]);
  const run = await runCanary({
    command: ['run', '--project', 'rollback'],
    config: { targets: Object.fromEntries(targets) },
  });

  for (const [name, [, expected]] of Object.entries(CASES)) {
    const checks = run.report.targets
      .find((target) => target.name === name)
      .checks.filter(({ layer }) => layer === 'rollback');
    const red = checks.filter(({ result }) => result === 'fail' || result === 'warn');
    expect
      .soft(Object.fromEntries(red.map(({ id, reason }) => [id, reason])), name)
      .toEqual(Object.fromEntries(Object.entries(expected).map(([id, words]) => [id, expect.stringContaining(words)])));
    const unexplained = checks.filter(({ result, blockedBy }) => result === 'not-verified' && !(blockedBy in expected));
    expect.soft(unexplained, name).toEqual([]);
  }
  expect(run.check('rollback.session', 'new-format').result).toBe('warn');
  // The baseline's crash is not the candidate's, though both read alike.
  const { causes } = run.report.targets.find(({ name }) => name === 'both-fail-turns');
  expect(causes.map(({ checks, summary }) => [checks, summary.split(',')[0]])).toEqual([
    [['baseline.turn'], 'On the baseline'],
    [['upgrade.turn'], 'On the candidate'],
  ]);
  // The way back is tried, and works, after a candidate that is unwell.
  expect(run.check('rollback.health', 'candidate-unwell').result).toBe('pass');
  expect(run.check('upgrade.health', 'spoils-home').reason).toContain('The healthcheck passed');
  expect(run.exitCode).toBe(1);
  expect(await labelled(`agent-canary.run=${run.report.runId}`)).toEqual([]);
});
