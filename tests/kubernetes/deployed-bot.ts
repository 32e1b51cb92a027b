import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'smol-toml';
import { FakeDiscord } from '../../harness/fakes/discord/fake-discord.ts';
import { makeFolder } from '../support/run-canary.ts';
import { CLI } from '../support/run-cli.ts';
import { CONTROL_IMAGE, unique } from '../support/test-bed.ts';

/** Shaped like what OpenAB's chart makes: one replica, no probes and a read-only root. */
function manifests(namespace, { image, strategy, config, env, secret }) {
  const labels = { 'app.kubernetes.io/name': 'openab' };
  const mounts = { config: '/etc/control-bridge', data: '/home/node', tmp: '/tmp' };
  const container = {
    name: 'openab',
    image,
    imagePullPolicy: 'Never',
    env: Object.entries(env).map(([name, value]) => ({ name, value })),
    envFrom: [{ secretRef: { name: 'bot' } }],
    securityContext: { readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: Object.entries(mounts).map(([name, mountPath]) => ({ name, mountPath })),
  };
  const pod = {
    securityContext: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, seccompProfile: { type: 'RuntimeDefault' } },
    terminationGracePeriodSeconds: 2,
    containers: [container],
    volumes: [
      { name: 'config', configMap: { name: 'bot' } },
      { name: 'data', emptyDir: {} },
      { name: 'tmp', emptyDir: {} },
    ],
  };
  const metadata = { name: 'bot', namespace };
  const spec = {
    selector: { matchLabels: labels },
    strategy: { type: strategy },
    template: { metadata: { labels }, spec: pod },
  };
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'config.toml': stringify(config) } },
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: secret },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec },
  ];
}

/** The control bridge in service on the node, in a namespace of its own, with its own fake Discord. */
export async function deployBot(
  node,
  { onTestFinished },
  { image = CONTROL_IMAGE, strategy = 'Recreate', agentEnv = {}, env = {}, secret = {} } = {},
) {
  const namespace = `test-${unique()}`;
  const kubectl = (...args) => node.kubectl([`--namespace=${namespace}`, ...args]);
  const discord = await FakeDiscord.start({ requestsPerSecond: Infinity });
  const started = [];
  onTestFinished(async () => {
    for (const child of started) child.kill('SIGKILL');
    await kubectl('delete', 'deployment/bot', '--wait=false').finally(() => discord.close());
  });
  discord.origin = await node.expose(discord);
  const config = {
    api: discord.apiUrl,
    channels: [discord.channel.id],
    users: [discord.person.user.id],
    agent: { cwd: '/home/node', env: agentEnv },
  };
  const items = manifests(namespace, {
    image,
    strategy,
    config,
    env,
    secret: { DISCORD_BOT_TOKEN: discord.token, ...secret },
  });
  await node.kubectl(['create', '--filename=-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await kubectl('rollout', 'status', 'deployment/bot');

  const project = makeFolder();
  const read = async () => JSON.parse(await kubectl('get', 'deployment/bot', '--output=json'));
  return {
    discord,
    kubectl,
    project,
    read,
    image: async () => (await read()).spec.template.spec.containers[0].image,
    /** Runs `agent-canary WORDS` on this deployment. */
    canary([subcommand, ...words], { cwd = project, env = {} } = {}) {
      const address = ['--context=testbed', `--namespace=${namespace}`, '--deployment=bot', '--watch=1'];
      const options = { cwd, env: { ...node.env, ...env }, extendEnv: false, reject: false, all: true };
      const child = execa(node.enter, [process.execPath, CLI, subcommand, ...address, ...words], options);
      started.push(child);
      return child;
    },
    record(cwd = project) {
      const records = join(cwd, '.agent-canary/rollouts');
      return JSON.parse(readFileSync(join(records, readdirSync(records)[0], 'record.json'), 'utf8'));
    },
  };
}

/** Resolves once a running command has printed this, and rejects if it ends first. */
export function printed(child, text) {
  let output = '';
  return new Promise((resolve, reject) => {
    child.stdout.on('data', (chunk) => {
      output += chunk;
      if (output.includes(text)) resolve();
    });
    child.then(({ all }) => reject(new Error(`It ended without printing "${text}":\n${all}`)));
  });
}
