import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { HarnessError } from '../../harness/base/errors.ts';
import { serveStdio } from '../../harness/fakes/stdio/serve-stdio.ts';
import { MAX_FILE_BYTES } from '../../harness/runtime/file-access.mjs';

/** Runs a command to its end. */
export async function run(environment, command, options = undefined) {
  const child = await environment.spawn(command, options);
  child.stdin.end();
  const [stdout, stderr, exit] = await Promise.all([text(child.stdout), text(child.stderr), child.exited]);
  return { stdout, stderr, ...exit };
}

export const sh = (environment, script, options = undefined) => run(environment, ['sh', '-c', script], options);

/** Starts a script and waits for its first line. */
export async function started(environment, script, options = undefined) {
  const child = await environment.spawn(['sh', '-c', script], options);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const next = async () => (await lines.next()).value;
  return { child, line: await next(), next };
}

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

/** The arguments of the environment's `sleep` processes, which tell them apart. */
export async function sleepers(environment) {
  return (await environment.processes()).flatMap(({ command }) => command.match(/^\S*sleep (\d+)$/)?.[1] ?? []).sort();
}

/** A server on this machine's loopback, for the length of one test. */
export async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { port: server.address().port };
}

/**
 * What every Runtime must do. Targets need `sh` and the usual tools, with `setsid` and `mkfifo`.
 * - `open()` gives a new Runtime. Most tests share one.
 * - `node` is the command that starts Node in an environment, for the two network tests. Without it they are left out.
 * - `before(context)` runs first in each test, for `needs`.
 */
export function runtimeContract({ open, node = undefined, before = (_context) => {} }) {
  let shared;
  afterAll(async () => (await shared)?.close());

  async function openEnvironment(name = 'contract') {
    shared ??= open();
    const environment = await (await shared).open(name);
    onTestFinished(() => environment.close());
    return environment;
  }
  const it = (title, body) =>
    test(title, async (context) => {
      await before(context);
      await body(await openEnvironment());
    });

  describe('environments', () => {
    it('has five separate, real, writable and empty folders', async (environment) => {
      const folders = Object.values(environment.paths);
      expect(folders).toHaveLength(5);
      for (const folder of folders) {
        expect(await environment.files.snapshot(folder)).toEqual({});
        expect(await sh(environment, 'pwd -P && touch probe', { cwd: folder })).toMatchObject({
          stdout: `${folder}\n`,
          code: 0,
        });
      }
      expect(new Set(folders).size).toBe(5);
      const { outside, ...others } = environment.paths;
      for (const folder of ['/tmp', ...Object.values(others)]) expect(outside.startsWith(`${folder}/`)).toBe(false);
    });

    it('shares no files or processes with another environment of the same name', async (environment) => {
      const other = await openEnvironment();
      await environment.files.write(`${environment.paths.home}/mine`, 'x');
      await environment.spawn(['sleep', '301']);
      await other.spawn(['sleep', '302']);
      expect(await other.files.snapshot(other.paths.home)).toEqual({});
      await eventually(async () => expect(await sleepers(other)).toEqual(['302']));
      await other.close();
      await eventually(async () => expect(await sleepers(environment)).toEqual(['301']));
    });

    it('takes any text as a name', async () => {
      expect((await sh(await openEnvironment('../a b/$(é)\n'.repeat(40)), 'echo ok')).stdout).toBe('ok\n');
    });

    it('ends its processes on close, closes twice, and then starts nothing', async (environment) => {
      const { child } = await started(environment, 'trap "" TERM; echo ready; sleep 300');
      await Promise.all([environment.close(), environment.close()]);
      expect((await child.exited).code).not.toBe(0);
      await expect(environment.spawn(['true'])).rejects.toThrow(HarnessError);
    });

    test('closing the runtime closes the environments that are open', async (context) => {
      await before(context);
      const runtime = await open();
      onTestFinished(() => runtime.close());
      const child = await (await runtime.open('left-open')).spawn(['sleep', '300']);
      expect(runtime.description).not.toBe('');
      expect(await runtime.refusedHosts()).toEqual([]);
      await runtime.close();
      expect((await child.exited).code).not.toBe(0);
    });
  });

  describe('spawn', () => {
    it('keeps the three streams apart and gives the exit code', async (environment) => {
      const child = await environment.spawn(['sh', '-c', 'cat; echo err >&2; exit 3']);
      child.stdin.end('é in\n');
      expect(await Promise.all([text(child.stdout), text(child.stderr)])).toEqual(['é in\n', 'err\n']);
      expect(await child.exited).toEqual({ code: 3, signal: null });
    });

    it('keeps output that is read only after the exit', async (environment) => {
      const child = await environment.spawn(['echo', 'early']);
      await child.exited;
      await sh(environment, 'true');
      expect(await text(child.stdout)).toBe('early\n');
    });

    it('carries megabytes both ways', async (environment) => {
      const child = await environment.spawn(['cat']);
      const sent = randomUUID().repeat(100_000);
      child.stdin.end(sent);
      expect((await text(child.stdout)) === sent).toBe(true);
    });

    it('passes arguments untouched', async (environment) => {
      const args = ['a b', '$HOME', '*', '', `'";`];
      expect((await run(environment, ['printf', '[%s]', ...args])).stdout).toBe(args.map((arg) => `[${arg}]`).join(''));
    });

    it("starts in `start` with the environment's HOME and TMPDIR, and lets the options win", async (environment) => {
      const { start, home, temp, workspace } = environment.paths;
      const script = 'echo "$(pwd -P) $HOME $TMPDIR $EXTRA"';
      expect((await sh(environment, script)).stdout).toBe(`${start} ${home} ${temp} \n`);
      const options = { cwd: workspace, env: { HOME: temp, EXTRA: 'a=b c' } };
      expect((await sh(environment, script, options)).stdout).toBe(`${workspace} ${temp} ${temp} a=b c\n`);
    });

    it('shows a command that cannot start as exit 127 or 126, with the reason on stderr', async (environment) => {
      const { home } = environment.paths;
      await environment.files.write(`${home}/plain`, 'echo no', { mode: 0o644 });
      await environment.files.write(`${home}/script`, '#!/no/such/interpreter\n', { mode: 0o755 });
      for (const [program, codes] of [
        ['no-such-program', [127]],
        [`${home}/plain`, [126]],
        [`${home}/script`, [126, 127]],
      ]) {
        const { code, stdout, stderr } = await run(environment, [program]);
        expect(codes).toContain(code);
        expect(stdout).toBe('');
        expect(stderr).toContain(program);
      }
    });

    it('reports an exit while a child still holds the pipes', async (environment) => {
      const child = await environment.spawn(['sh', '-c', 'sleep 300 & exit 7']);
      expect(await child.exited).toEqual({ code: 7, signal: null });
    });

    it('ends the input of what a process leaves behind, once it has exited', async (environment) => {
      const { child, next } = await started(environment, `sh -c 'echo ready; read -r line; echo ended'; exit`);
      await child.signal('SIGTERM');
      expect(await next()).toBe('ended');
      await eventually(async () => expect(await environment.processes()).toEqual([]));
    });

    it('drops writes and signals to a dead process', async (environment) => {
      const { child } = await started(environment, 'exec <&-; echo closed; exec sleep 300');
      child.stdin.write('x'.repeat(100_000));
      await child.signal('SIGKILL');
      expect(await child.exited).toEqual({ code: null, signal: 'SIGKILL' });
      await new Promise((done) => child.stdin.write('late', done));
      await child.signal('SIGTERM');
      await child.killTree();
    });

    it('signals one process, not its children', async (environment) => {
      const { child } = await started(environment, 'sleep 300 & echo ready; wait');
      await child.signal('SIGTERM');
      expect(await child.exited).toEqual({ code: null, signal: 'SIGTERM' });
      await eventually(async () => expect(await sleepers(environment)).toEqual(['300']));
    });
  });

  describe('processes', () => {
    const QUIET = '</dev/null >/dev/null 2>&1';
    const ESCAPES = {
      'a background child': 'sleep 300 &',
      'an orphan with no environment, in another folder': `(cd / && env -i sleep 300 ${QUIET} &)`,
      'an orphan in a new session, in another folder': `(cd / && setsid sleep 300 ${QUIET} &)`,
      'an orphan in a new session, with no environment': `(env -i setsid sleep 300 ${QUIET} &)`,
      'a double-forked daemon': `setsid sh -c 'sleep 300 ${QUIET} &'`,
    };
    for (const [what, script] of Object.entries(ESCAPES)) {
      it(`finds and ends ${what}`, async (environment) => {
        await (await environment.spawn(['sh', '-c', script])).exited;
        await eventually(async () => expect(await sleepers(environment)).toEqual(['300']));
        const [{ pid }] = (await environment.processes()).filter(({ command }) => command.endsWith('sleep 300'));
        await environment.endProcesses('kill');
        expect(await environment.processes()).toEqual([]);
        expect((await sh(environment, `tr -d '\\0' </proc/${pid}/cmdline`)).stdout).toBe('');
      });
    }

    it('remembers a process that has since cut every tie', async (environment) => {
      const { child } = await started(environment, `cd /; env -i setsid sleep 300 ${QUIET} & echo ready; read line`);
      await eventually(async () => expect(await sleepers(environment)).toEqual(['300']));
      child.stdin.end();
      await child.exited;
      expect(await sleepers(environment)).toEqual(['300']);
    });

    it('gives parents, and leaves zombies out', async (environment) => {
      const { line } = await started(environment, 'sleep 301 & sleep 0 & echo $$; exec sleep 302');
      await eventually(async () => {
        const found = await environment.processes();
        expect(found).toHaveLength(2);
        expect(found).toContainEqual(expect.objectContaining({ pid: Number(line), command: 'sleep 302' }));
        expect(found).toContainEqual(expect.objectContaining({ parent: Number(line), command: 'sleep 301' }));
      });
    });

    it('kills one tree and leaves the other', async (environment) => {
      const { child } = await started(
        environment,
        `setsid sleep 301 & (setsid sleep 302 ${QUIET} &); echo ready; wait`,
      );
      await environment.spawn(['sleep', '303']);
      await eventually(async () => expect(await sleepers(environment)).toEqual(['301', '302', '303']));
      await child.killTree();
      expect(await sleepers(environment)).toEqual(['303']);
    });

    it('ends a target that keeps starting children', async (environment) => {
      await started(environment, 'echo ready; i=0; while [ $i -lt 200 ]; do setsid sleep 300 & i=$((i+1)); done; wait');
      await environment.endProcesses('kill');
      expect(await environment.processes()).toEqual([]);
    });

    for (const [how, saved] of [
      ['clean', 'saved\n'],
      ['kill', ''],
    ]) {
      it(`restarts after a "${how}" end with its files`, async (environment) => {
        await started(
          environment,
          `: >~/state; trap 'echo saved >~/state; exit' TERM; sleep 300 & echo ready; wait; read x`,
        );
        await environment.endProcesses(how);
        expect(await environment.processes()).toEqual([]);
        expect(await sh(environment, 'cat ~/state')).toMatchObject({ stdout: saved, code: 0 });
      });
    }

    it('gives a clean end the time that it is asked to', async (environment) => {
      await started(environment, `trap 'sleep 3.3; echo saved >~/state; exit' TERM; echo ready; read x`);
      await environment.endProcesses('clean', 60_000);
      expect((await sh(environment, 'cat ~/state')).stdout).toBe('saved\n');
    });

    it('kills what ignores a clean end', async (environment) => {
      const { child } = await started(environment, 'trap "" TERM; echo ready; sleep 300');
      await environment.endProcesses('clean', 100);
      expect(await child.exited).toEqual({ code: null, signal: 'SIGKILL' });
      expect(await environment.processes()).toEqual([]);
    });
  });

  describe('files', () => {
    it('writes, reads and makes folders that the target can use', async (environment) => {
      const { files, paths } = environment;
      const bytes = Buffer.from([0, 255, 13, 10]);
      await files.write(`${paths.outside}/a b/é/bytes`, bytes);
      expect(await files.read(`${paths.outside}/a b/é/bytes`)).toEqual(bytes);
      await files.write(`${paths.home}/tool`, 'a longer text that the next write replaces');
      await files.write(`${paths.home}/tool`, '#!/bin/sh\nprintf made >~/x/y/made', { mode: 0o755 });
      await files.mkdir(`${paths.home}/x/y`);
      await files.mkdir(`${paths.home}/x/y`);
      await run(environment, [`${paths.home}/tool`]);
      expect(String(await files.read(`${paths.home}/x/y/made`))).toBe('made');
      expect(await files.read(`${paths.home}/missing`)).toBeUndefined();
      expect(await files.read(`${paths.home}/tool/below`)).toBeUndefined();
    });

    it('snapshots content and links, without following them', async (environment) => {
      const cwd = environment.paths.workspace;
      await sh(environment, 'mkdir d; echo 1 >d/a; echo 1 >same; echo 2 >__proto__; ln -s d link; ln -s x dead', {
        cwd,
      });
      const first = await environment.files.snapshot(cwd);
      expect(Object.keys(first).sort()).toEqual(['__proto__', 'd/a', 'dead', 'link', 'same']);
      expect(first['d/a']).toBe(first.same);
      await sh(environment, 'echo 3 >d/a; rm dead; ln -s y dead; touch same', { cwd });
      const second = await environment.files.snapshot(cwd);
      expect(
        Object.keys(first)
          .filter((name) => first[name] !== second[name])
          .sort(),
      ).toEqual(['d/a', 'dead']);
    });

    it('neither hangs on a FIFO nor loads a huge file', async (environment) => {
      const cwd = environment.paths.workspace;
      await sh(environment, 'mkfifo fifo; dd if=/dev/null of=huge bs=1048576 seek=65536', { cwd });
      expect(await environment.files.read(`${cwd}/fifo`)).toBeUndefined();
      expect((await environment.files.read(`${cwd}/huge`)).length).toBe(MAX_FILE_BYTES);
      const first = await environment.files.snapshot(cwd);
      await sh(environment, 'echo more >>huge', { cwd });
      expect((await environment.files.snapshot(cwd)).huge).not.toBe(first.huge);
    });

    it('closes with read-only folders in it', async (environment) => {
      expect((await sh(environment, 'mkdir -p ~/a/b && touch ~/a/b/c && chmod 0 ~/a/b && chmod 500 ~/a')).code).toBe(0);
      await expect(environment.close()).resolves.toBeUndefined();
    });
  });

  describe('a fake over stdio', () => {
    async function served(environment, onStart, options = undefined) {
      const { command, close } = await serveStdio(environment, onStart, options);
      onTestFinished(close);
      return command;
    }

    it('carries lines both ways with no program but the shell, for many starts at once', async (environment) => {
      const echo = async (program) => {
        program.log(JSON.stringify([program.args, program.env, program.cwd.endsWith('/start')]));
        for await (const line of program.lines) program.write(line);
        program.exit(Number(program.args[0]));
      };
      const command = await served(environment, echo, { variables: ['SET', 'EMPTY', 'UNSET'] });
      const env = { PATH: '/nowhere', SET: "it's\n=", EMPTY: '' };
      const starts = Array.from({ length: 12 }, async (_, n) => {
        const input = `  \\n %s $HOME 答え ${n}\n\n-n\n${'é'.repeat(n === 0 ? 70_000 : 1)}\n`;
        const args = [String(n), '', 'a b\nc'];
        const child = await environment.spawn([...command, ...args], { env });
        child.stdin.end(input);
        const [stdout, stderr, { code }] = await Promise.all([text(child.stdout), text(child.stderr), child.exited]);
        expect([stdout === input, JSON.parse(stderr), code]).toEqual([
          true,
          [args, { SET: env.SET, EMPTY: '' }, true],
          n,
        ]);
      });
      await Promise.all(starts);
      await eventually(async () => expect(await environment.processes()).toEqual([]));
    });

    it('dies when told to, with its stdin open, and leaves only the child that it was told to start', async (environment) => {
      let ended;
      const command = await served(environment, (program) => {
        ended = program.ended;
        program.run('sleep 771 >/dev/null 2>&1 &');
        program.write('last words');
        program.kill();
      });
      const child = await environment.spawn(command);
      expect(await text(child.stdout)).toBe('last words\n');
      await ended;
      await eventually(async () => expect(await sleepers(environment)).toEqual(['771']));
    });
  });

  if (!node) return;
  describe('network', () => {
    it('lets the target reach an exposed fake', async (environment) => {
      const origin = await environment.expose(await serve((request, response) => response.end(`saw ${request.url}`)));
      expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
      const script = 'fetch(process.argv[1]).then((reply) => reply.text()).then(console.log)';
      expect((await run(environment, [node, '-e', script, `${origin}/path`])).stdout).toBe('saw /path\n');
    });

    it("dials a port on the target's loopback", async (environment) => {
      const script = `const server = net.createServer((socket) => socket.pipe(socket));
        server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)))`;
      const child = await environment.spawn([node, '-e', script]);
      const [port] = await once(createInterface({ input: child.stdout }), 'line');
      const socket = await environment.dial(Number(port));
      socket.write('ping');
      expect(String((await once(socket, 'data'))[0])).toBe('ping');
      socket.destroy();
    });
  });
}
