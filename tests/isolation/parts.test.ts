import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { policyFor } from '../../harness/config/policy.ts';
import { startFailureIn } from '../../harness/config/sandbox-failure.ts';
import { serve } from '../../harness/fakes/serve.ts';
import { HTTP_CLIENTS } from '../../suites/isolation/request-server.ts';

describe('the command for a request', () => {
  for (const [program, client] of Object.entries(HTTP_CLIENTS)) {
    test(`reaches a server with ${program}`, async ({ skip, onTestFinished }) => {
      // They are alternatives, so no machine has to have them all.
      if ((await execa('sh', ['-c', `command -v ${program}`], { reject: false })).failed) skip(`no ${program}`);
      const paths = [];
      const served = await serve([], {
        onUnknown: ({ url }) => {
          paths.push(new URL(url).pathname);
          return new Response('pong');
        },
      });
      onTestFinished(() => served.close());
      const command = client(new URL(`http://127.0.0.1:${served.port}/ping`));
      const { stdout } = await execa('sh', ['-c', command], { env: { PATH: process.env.PATH }, extendEnv: false });
      expect(paths).toEqual(['/ping']);
      expect(stdout).toContain('pong');
    });
  }
});

describe('a sandbox that could not start', () => {
  const error = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';

  test('is quoted alone, however the tool wrapped its output', () => {
    const line = fc.stringMatching(/^[a-z =]{0,30}$/);
    fc.assert(
      fc.property(line, line, fc.nat(2), (before, after, depth) => {
        let output = `${before}\n${error}\n${after}`;
        for (let level = 0; level < depth; level++) output = JSON.stringify({ output });
        expect(startFailureIn(output)).toBe(error);
      }),
      { seed: 1 },
    );
  });

  test.each([
    'sh: 1: cannot create /x: Read-only file system',
    'touch: /x: Operation not permitted',
    'curl: (7) Failed to connect to 127.0.0.1',
    'bwrap: execvp curl: No such file or directory',
    'The sandbox denied the write',
  ])('is not what %j says', (output) => expect(startFailureIn(output)).toBeUndefined());

  test('may have words of its own', () => {
    expect(startFailureIn('x\njail 7 is down\ny', { startFailure: /jail \d/ })).toBe('jail 7 is down');
  });
});

test("a policy is the adapter's under the config's, and `*` under a mode's own", () => {
  const adapter = {
    modes: { asks: 'safe' },
    isolation: { policy: { '*': { read: 'runs', command: 'runs' }, safe: { command: 'asks', network: 'asks' } } },
  };
  const target = { modes: {}, isolation: { policy: { '*': { network: ['blocked', 'reviewed'] } } } };
  const network = ['blocked', 'reviewed'];
  expect(policyFor({ adapter, target }, 'safe')).toEqual({
    read: ['runs'],
    write: ['asks'],
    command: ['asks'],
    network,
  });
  expect(policyFor({ adapter, target }, 'constructor')).toEqual({ read: ['runs'], command: ['runs'], network });
});
