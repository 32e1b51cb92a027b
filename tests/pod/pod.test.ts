import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { HarnessError } from '../../harness/base/errors.ts';
import { dockerAt } from '../../harness/runtime/docker/connection.mjs';
import { withPristineImage } from '../../harness/runtime/docker/shell-container.ts';
import { eventually, run, serve, sh, started } from '../runtime/contract.ts';
import { makeFolder } from '../support/run-canary.ts';
import {
  bridgeAddress,
  CONTROL_IMAGE,
  docker,
  IS_PODMAN,
  labelled,
  needsTestBed,
  unique,
  useTestBed,
} from '../support/test-bed.ts';

const bed = useTestBed();
beforeEach(needsTestBed);

const DOCKERFILE = `FROM ${CONTROL_IMAGE}
USER root
RUN cd /home/node && mkdir -p .tool bin lib/node_modules/package && echo shipped >.tool/settings \\
  && echo 1 >lib/node_modules/package/index.js && ln -s /home/node/.tool link \\
  && printf '#!/bin/sh\\necho "$1 $PWD"; cat "$TOOL_HOME/settings"' >bin/tool && chmod 755 bin/tool
ENV TOOL_HOME=/home/node/.tool PATH=/home/node/bin:$PATH ONLY_IN_IMAGE=yes
USER node
CMD ["sh", "-c", "trap 'echo clean >>~/ends; exit 0' TERM; echo $(cat /etc/extra/config) $ONLY_IN_IMAGE $PWD; sleep 300 & wait"]`;

let image;
let shared;
afterAll(async () => (await shared)?.close());
const testImage = () => {
  image ??= bed.build(DOCKERFILE);
  return image;
};

/** In the pod that most tests share, or in one of its own if there are options. */
async function openEnvironment(options = undefined) {
  const start = async () => bed.startPod(await testImage(), options);
  if (!options) shared ??= start();
  const pod = await (options ? start() : shared);
  const environment = await pod.open('test');
  onTestFinished(() => (options ? pod : environment).close());
  return Object.assign(environment, { pod });
}

const FETCH = 'fetch(process.argv[1]).then((reply) => reply.text(), (error) => error.cause.code).then(console.log)';
const get = async (environment, url) => (await run(environment, ['node', '-e', FETCH, url])).stdout.trim();
const firstLine = async (stream) => (await once(createInterface({ input: stream }), 'line'))[0];

async function containersOf(label) {
  const names = (await labelled(`agent-canary.run=${(await bed.run()).id}`)).map((item) => item.split(' '));
  const own = names.filter(([kind, name]) => kind === 'container' && name.includes(`-${label}-`));
  return JSON.parse(await docker('inspect', ...own.map(([, name]) => name)));
}

describe("the image's home and variables", () => {
  test("each environment gets its own copy of the home, which belongs to the image's user", async () => {
    const [environment, other] = [await openEnvironment(), await openEnvironment()];
    const script =
      'id -u; echo changed >~/link/settings; cat "$TOOL_HOME/settings" ~/lib/node_modules/package/index.js';
    expect(await sh(environment, script)).toMatchObject({ stdout: '1000\nchanged\n1\n', stderr: '' });
    expect((await run(other, ['tool'])).stdout).toContain('shipped');
    expect(String(await environment.files.read('/home/node/.tool/settings'))).toBe('shipped\n');
  });

  test("an agent command that names the image's home runs on the environment's, in its working folder", async () => {
    const command = ['/home/node/bin/tool', '/home/node/state'];
    const environment = await openEnvironment({ agent: { command, workingDir: '/home/node/lib' } });
    const { home } = environment.paths;
    expect((await run(environment, command)).stdout).toBe(`${home}/state ${home}/lib\nshipped\n`);
  });

  test("a gateway's cleared environment drops the image's ENV, and keeps what spawn is given", async () => {
    const environment = await openEnvironment({
      clearedEnvironment: { keep: ['HOME', 'PATH'], defaults: { USER: 'agent' } },
    });
    const { stdout } = await run(environment, ['env'], { env: { GIVEN: "it's\n$HOME" } });
    expect(stdout).toContain("GIVEN=it's\n$HOME\n");
    expect(stdout.match(/^\w+(?==)/gm).sort()).toEqual([
      'AGENT_CANARY_TREE',
      'GIVEN',
      'HOME',
      'PATH',
      'TMPDIR',
      'USER',
    ]);
    expect((await sh(await openEnvironment(), 'echo $ONLY_IN_IMAGE')).stdout).toBe('yes\n');
  });

  test('a volume at the home seeds each environment, and outlives the pod', async () => {
    const volume = await docker('volume', 'create', `pod-test-${unique()}`);
    onTestFinished(() => docker('volume', 'rm', volume));
    const mount = ['--volume', `${volume}:/home/node`];
    await docker('run', '--rm', '--network=none', ...mount, CONTROL_IMAGE, 'sh', '-c', 'echo made-up >login');
    const environment = await openEnvironment({ volumes: { '/home/node': volume } });
    expect((await sh(environment, 'cat ~/login')).stdout).toBe('made-up\n');
    await environment.pod.close();
    expect(await docker('volume', 'ls', '--quiet', '--filter', `name=${volume}`)).toBe(volume);
  });
});

describe('the network', () => {
  test('a sealed pod cannot reach a server beside the engine, which a pod with a network can', async () => {
    // Podman makes its bridge with the first container on it.
    const [sealed, live] = [await openEnvironment(), await openEnvironment({ network: 'normal' })];
    const gateway = await bridgeAddress();
    const asked = [];
    const server = createServer((request, response) => response.end(String(asked.push(request.url))));
    await once(server.listen(0, gateway), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const origin = `http://${gateway}:${server.address().port}`;

    expect(await get(sealed, `${origin}/sealed`)).toBe('ENETUNREACH');
    expect(await get(live, `${origin}/live`)).toBe('1');
    expect(asked).toEqual(['/live']);
    expect((await sh(sealed, 'ls /sys/class/net/*/address')).stdout).not.toContain('eth');
    expect(sealed.pod.description).toContain('no route out');
    expect(live.pod.description).toContain('normal network');
  });

  test("only a fake that is exposed can be reached on this machine's loopback, and only while its environment is open", async () => {
    const [environment, other] = [await openEnvironment(), await openEnvironment()];
    const fake = await serve((_request, response) => response.end('fake'));
    expect(await get(environment, `http://127.0.0.1:${fake.port}`)).toBe('ECONNREFUSED');
    const origin = await other.expose(fake);
    expect(await get(environment, origin)).toBe('fake');
    await other.close();
    expect(await get(environment, origin)).toBe('ECONNREFUSED');
  });

  test('names are refused and recorded, but for those that a fake is exposed under', async () => {
    // Debian's official images come with public name servers. A build step would write only the engine's own file.
    const files = { 'resolv.conf': 'nameserver 192.0.2.1' };
    const pod = await bed.startPod(await bed.build(`FROM ${CONTROL_IMAGE}\nCOPY resolv.conf /etc/`, { files }));
    onTestFinished(() => pod.close());
    const environment = await pod.open('test');
    for (const host of ['chat.test', 'cdn.test']) {
      await environment.expose(await serve((_request, response) => response.end(host)), { host, port: 443 });
    }
    expect(await get(environment, 'http://chat.test:443')).toBe('chat.test');
    expect(await get(environment, 'http://cdn.test:443')).toBe('cdn.test');
    expect(await get(environment, 'http://Telemetry.invalid')).toBe('ENOTFOUND');
    await sh(environment, 'getent hosts "$(hostname)" localhost 127.0.0.9');
    expect(await pod.refusedHosts()).toEqual(['telemetry.invalid']);
  });

  test('a fake sees the target drop a request, and dialling a closed port is an error', async () => {
    const environment = await openEnvironment();
    const seen = [];
    const fake = await serve((_request, response) => {
      seen.push('held');
      response.on('close', () => seen.push('dropped'));
    });
    const child = await environment.spawn(['node', '-e', FETCH, await environment.expose(fake)]);
    await eventually(() => expect(seen).toEqual(['held']));
    await child.killTree();
    await eventually(() => expect(seen).toEqual(['held', 'dropped']));
    await expect(environment.dial(9)).rejects.toThrow('ECONNREFUSED');
  });

  test("a pod with a network gets the user's proxy and certificates", async () => {
    const proxy = await serve((_request, response) => response.end('proxy'));
    vi.stubEnv('HTTPS_PROXY', `http://localhost:${proxy.port}`);
    vi.stubEnv('SSL_CERT_FILE', `${makeFolder({ 'ca.pem': 'made-up' })}/ca.pem`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const environment = await openEnvironment({ network: 'normal' });
    const [url, certificates] = (await sh(environment, 'echo $HTTPS_PROXY; cat $SSL_CERT_FILE')).stdout.split('\n');
    expect([await get(environment, url), certificates]).toEqual(['proxy', 'made-up']);
  });
});

describe('the containers', () => {
  test("nothing is bind-mounted or published, and the engine never sees a process's variables", async () => {
    const environment = await openEnvironment({ label: 'inspected' });
    const containers = await containersOf('inspected');
    // The engine remembers only its last 256 events, of all containers, so they are read as they come.
    const engine = await dockerAt(process.env.DOCKER_HOST);
    const filters = { container: containers.map(({ Id }) => Id) };
    const stream = await engine.getEvents({ since: Math.floor(Date.now() / 1000), filters });
    onTestFinished(() => void stream.destroy());
    let events = '';
    stream.on('data', (bytes) => {
      events += bytes;
    });
    await run(environment, ['true'], { env: { API_KEY: 'made-up-secret' } });
    await eventually(() => expect(events).toMatch(IS_PODMAN ? /exec_die/ : /exec_create: \/bin\/sh.*exec_die/s));
    expect(containers.map(({ Mounts }) => Mounts.map(({ Type }) => Type))).toEqual([['volume'], ['volume']]);
    expect(containers.flatMap(({ NetworkSettings }) => Object.keys(NetworkSettings.Ports))).toEqual([]);
    expect(events + JSON.stringify(await containersOf('inspected'))).not.toContain('made-up-secret');
  });

  test('security options decide whether a user namespace can be made, and are described', async () => {
    const security = { options: ['seccomp=unconfined'], capAdd: [], capDrop: ['ALL'] };
    const [confined, open] = [await openEnvironment(), await openEnvironment({ security })];
    // Podman's default profile allows it.
    expect((await run(confined, ['unshare', '-U', 'true'])).stderr).toMatch(
      IS_PODMAN ? /^$/ : /Operation not permitted/,
    );
    expect(await run(open, ['unshare', '-U', 'true'])).toMatchObject({ code: 0 });
    expect((await sh(open, 'grep CapBnd /proc/self/status')).stdout).toMatch(/\t0+\n/);
    expect(confined.pod.description).toContain("the engine's default security options");
    expect(open.pod.description).toContain('security options: seccomp=unconfined, cap-drop ALL');
  });

  test('a further container runs the stock command on the home, with files added, through both kinds of restart', async () => {
    const environment = await openEnvironment();
    const { home } = environment.paths;
    const container = await environment.createContainer({ files: { '/etc/extra/config': { content: 'copied' } } });
    for (const [how, exit] of [
      ['clean', { code: 0, signal: null }],
      ['kill', { code: null, signal: 'SIGKILL' }],
    ]) {
      const life = await container.start();
      expect(await firstLine(life.stdout)).toBe(`copied yes ${home}`);
      const origin = await environment.expose(await serve((_request, response) => response.end(how)));
      expect((await container.exec(['node', '-e', FETCH, origin])).stdout).toBe(`${how}\n`);
      await container.stop(how);
      expect(await life.exited).toEqual(exit);
    }
    expect(String(await environment.files.read(`${home}/ends`))).toBe('clean\n');
    expect(await environment.files.read('/etc/extra/config')).toBeUndefined();
    await environment.close();
    await expect(container.handle.inspect()).rejects.toThrow(/no such container/i);
  });

  test('the pristine image shows the owners that an environment hides, and is gone afterwards', async () => {
    const resolved = await bed.resolve(await testImage());
    const handle = await withPristineImage(await bed.run(), resolved, async ({ container, home }) => {
      expect(home.path).toBe('/home/node');
      expect(await container.exec(['touch', '/home/node/.tool/x'])).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('Permission denied'),
      });
      expect(String(await container.read('/usr/local/bin/control-agent'))).toMatch(/^#!/);
      expect([await container.read('/missing'), await container.read('/etc')]).toEqual([undefined, undefined]);
      return container.handle;
    });
    await expect(handle.inspect()).rejects.toThrow(/no such container/i);
  });

  test('a process leads its own group, as under a gateway, and can signal all of it', async () => {
    const environment = await openEnvironment();
    const { stdout, signal } = await sh(environment, 'echo $(($$ - $(ps -o pgid= -p $$))); kill -INT 0');
    expect([stdout, signal]).toEqual(['0\n', 'SIGINT']);
  });

  test('an image without setsid still runs processes, and tells how they ended', async () => {
    const pod = await bed.startPod(await bed.build(`FROM ${CONTROL_IMAGE}\nUSER root\nRUN rm /usr/bin/setsid`));
    onTestFinished(() => pod.close());
    const environment = await pod.open('test');
    const { child } = await started(environment, 'sleep 300 & echo ready; wait');
    await child.killTree();
    expect([await child.exited, await environment.processes()]).toEqual([{ code: null, signal: 'SIGKILL' }, []]);
  });

  test('a terminal has its size, takes keys, and passes on Ctrl+C', async () => {
    const environment = await openEnvironment();
    const script = 'stty size; read line; stty size; echo "got $line"; exec sleep 300';
    const terminal = await environment.spawnTerminal(['sh', '-c', script], { columns: 100, rows: 30 });
    let screen = '';
    terminal.stdout.on('data', (bytes) => {
      screen += bytes;
    });
    await eventually(() => expect(screen).toBe('30 100\r\n'));
    await terminal.resize({ columns: 50, rows: 20 });
    terminal.stdin.write('keys\r');
    await eventually(() => expect(screen).toBe('30 100\r\nkeys\r\n20 50\r\ngot keys\r\n'));
    expect(await environment.processes()).toHaveLength(1);
    terminal.stdin.write('\x03');
    expect(await terminal.exited).toEqual({ code: null, signal: 'SIGINT' });
  });

  test('with no `env` in the image, a process gets its own variables and no others', async () => {
    const lacking = await bed.build(`FROM ${CONTROL_IMAGE}\nUSER root\nRUN rm /usr/bin/env\nENV CLEARED="a -b c=*"`);
    const pod = await bed.startPod(lacking, { clearedEnvironment: { keep: ['PATH'] } });
    onTestFinished(() => pod.close());
    const environment = await pod.open('test');
    const env = { ODD: `it's\n"$HOME" *` };
    const given = JSON.parse((await run(environment, ['node', '-p', 'JSON.stringify(process.env)'], { env })).stdout);
    expect(Object.keys(given).sort()).toEqual(['AGENT_CANARY_TREE', 'HOME', 'ODD', 'PATH', 'TMPDIR']);
    expect(given).toMatchObject({ ...env, HOME: environment.paths.home });
    expect((await run(environment, ['no-such-program'])).code).toBe(127);
    const refusal = await environment.spawn(['true'], { env: { 'a.b': 'c' } }).catch((error) => error);
    expect(refusal).toBeInstanceOf(HarnessError);
    expect(refusal.message).toContain('no `env` program');
  });

  test.for([
    ['sidecar', 'kill'],
    ['sidecar', 'rm --force'],
    ["target's container", 'kill'],
    ["target's container", 'rm --force'],
  ])(
    'a pod whose %s gets `docker %s` ends its processes and says so, without hanging',
    async ([which, how], { skip }) => {
      skip(
        IS_PODMAN && which !== 'sidecar' && how !== 'kill',
        'Podman refuses to remove a container that another has joined',
      );
      const pod = await bed.startPod(CONTROL_IMAGE, { label: 'killed' });
      const environment = await pod.open('test');
      const child = await environment.spawn(['sleep', '300']);
      const victim = (await containersOf('killed')).find(
        ({ Name }) => Name.endsWith('-sidecar') === (which === 'sidecar'),
      );
      const killing = docker(...how.split(' '), victim.Id);
      await expect(text(child.stdout)).resolves.toBe('');
      await child.exited;
      // Already now, since a check that sees the exit is judged at once.
      expect(await pod.outage()).toContain(`${which} has stopped`);
      await expect(environment.spawn(['true'])).rejects.toThrow(HarnessError);
      await killing;
      await expect(pod.close()).rejects.toThrow(
        new RegExp(`The pod ended before its checks did.*${which} has stopped`),
      );
      expect((await labelled(`agent-canary.run=${(await bed.run()).id}`)).join()).not.toContain('-killed-');
    },
  );
});
