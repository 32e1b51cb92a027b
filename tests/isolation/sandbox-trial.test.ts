// The causes that any Linux kernel can show. Each is set up in a user namespace, so the machine's settings stay as they are.
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { diagnoseSandbox } from '../../harness/layers/isolation/diagnose-sandbox.ts';
import { openEnvironment } from '../runtime/support.ts';
import { needs } from '../support/needs.ts';

const NAMESPACE = ['unshare', '--user', '--map-root-user', '--mount'];

/** Every command of the diagnosis runs at the end of `script`, as "$@". */
async function diagnoseAfter(context, script) {
  const { failed } = await execa(NAMESPACE[0], [...NAMESPACE.slice(1), 'true'], { reject: false });
  needs(context, !failed, 'Linux with user namespaces');
  const { environment } = await openEnvironment();
  const spawn = (command, options) => environment.spawn([...NAMESPACE, 'sh', '-c', script, 'sh', ...command], options);
  return diagnoseSandbox({ spawn }, { pod: false });
}

test('a sandbox starts where nothing forbids it', async (context) => {
  const { starts, facts } = await diagnoseAfter(context, 'exec "$@"');
  expect(starts).toBe(true);
  expect(facts).toMatchObject({ uid: 0, hasUserNamespaces: true, emulator: undefined, zeroLimits: [] });
});

test.for(['user', 'net'])('a limit of 0 on %s namespaces is named', async (kind, context) => {
  const found = await diagnoseAfter(context, `echo 0 > /proc/sys/user/max_${kind}_namespaces && exec "$@"`);
  expect(found).toMatchObject({ starts: false, cause: 'namespace-limit' });
  expect(found.fix).toBe(`Run \`sudo sysctl -w user.max_${kind}_namespaces=15000\` on this machine.`);
});

test('a limit of an outer namespace, which cannot be read, is told from that', async (context) => {
  const found = await diagnoseAfter(context, 'echo 1 > /proc/sys/user/max_user_namespaces && exec unshare -Ur "$@"');
  expect(found).toMatchObject({ starts: false, cause: 'namespaces-used-up' });
});

test('a masked path in /proc limits a sandbox, and does not stop it', async (context) => {
  const found = await diagnoseAfter(context, 'mount --bind /dev/null /proc/uptime && exec "$@"');
  expect(found).toMatchObject({ starts: true, cause: 'masked-proc' });
  expect(found.facts.maskedPaths).toContain('/proc/uptime');
});

test('root needs SETFCAP', async (context) => {
  const found = await diagnoseAfter(context, 'exec setpriv --bounding-set=-all --inh-caps=-all "$@"');
  expect(found).toMatchObject({ starts: false, cause: 'root-without-setfcap' });
});

test('with only a shell, the facts are read, and whether a sandbox starts is left open', async (context) => {
  const found = await diagnoseAfter(context, 'PATH=/nowhere exec "$@"');
  expect(found).toMatchObject({
    starts: undefined,
    facts: { programs: [], kernel: expect.stringMatching(/^Linux \d/) },
  });
});
