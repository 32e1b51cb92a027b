import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import JSON5 from 'json5';
import { at, type JsonObject, show } from '../../../base/json.ts';
import { duration, settlesWithin } from '../../../base/wait.ts';
import { lendCredentials } from '../../../engine/credentials.ts';
import { LoggedProcess } from '../../../engine/logged-process.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import { secretsIn } from '../../../evidence/named-secrets.ts';
import { fail, observed, pass, type Verdict, VerdictError } from '../../../evidence/verdict.ts';
import { forwardTo, freePort } from '../../../runtime/ports.ts';
import type { SpawnOptions, TargetEnvironment } from '../../../runtime/runtime.ts';
import { openLocalEnvironment } from '../local-environment.ts';
import { CONFIG_PATH, mergeConfigs, primaryModel, scriptedProvider, TWO_AGENTS } from './config-file.ts';
import { type Gateway, NAMES } from './gateway.ts';
import { adviceForError } from './gotchas.ts';
import { startModel } from './model.ts';
import { awaitReady } from './readiness.ts';

const FAKE = [process.execPath, fileURLToPath(new URL('../fake/cli.mjs', import.meta.url))];
const READ_ITS_OUTPUT = 'Read its output in the transcript.';

/** The `openclaw` command, in a home of its own. */
interface Cli {
  environment: TargetEnvironment;
  command: string[];
  options: SpawnOptions;
}

/** Starts the target's gateway on loopback, in the target's runtime. `registered` gets how `mcp set` went. */
export async function startGateway(context: ScenarioContext, registered: (verdict: Verdict) => void): Promise<Gateway> {
  const { target, notes, redactor } = context;
  const cli = await openCli(context);
  const { environment } = cli;
  const token = target.openclaw?.auth === 'none' ? undefined : randomBytes(24).toString('hex');
  if (token) redactor.add(token);
  const model = target.model === 'live' ? undefined : await startModel(context);
  if (!model) notes.basis.push('live model');
  const chosen = target.selectModel ? primaryModel(target.selectModel.select) : {};
  const own = target.openclaw?.config ?? {};
  for (const secret of secretsIn(own)) redactor.add(secret);
  if (Object.keys(own).length > 0) notes.changes.push(`Set in openclaw.json: ${Object.keys(own).join(', ')}`);
  const config = mergeConfigs(
    // Otherwise it logs to /tmp/openclaw, whatever HOME and TMPDIR say.
    { logging: { file: posix.join(environment.paths.temp, 'openclaw.log') } },
    own,
    model ? scriptedProvider(await environment.expose(model)) : chosen,
    { gateway: { mode: 'local', bind: 'loopback', auth: token ? { mode: 'token', token } : { mode: 'none' } } },
  );

  const mcpPort = await freePort();
  const registration = await configure(context, cli, config, `${await environment.expose({ port: mcpPort })}/mcp`);
  registered(registration);

  const port = await freePort();
  const forward = await forwardTo(environment, port);
  context.defer(() => forward.close());
  const gateway = await run(context, cli, 'gateway', ['gateway', '--port', String(port), '--bind', 'loopback']);
  const death = async (): Promise<Verdict | undefined> => {
    if (!gateway.exit) return undefined;
    const output = gateway.lastLines();
    return fail(`The gateway ${gateway.ending}.`, adviceForError(output.text) ?? READ_ITS_OUTPUT, output);
  };
  const advice = `${READ_ITS_OUTPUT} Offline, the April 2026 releases stall while they fetch plugins: see docs/openclaw.md.`;
  return {
    url: `ws://127.0.0.1:${forward.port}`,
    token,
    tokenAdvice: "The canary wrote this token to gateway.auth.token. Check that the target's variables name no other.",
    ready: await awaitReady(context, forward.port, death, advice),
    model,
    mcpPort: registration.result === 'pass' ? mcpPort : undefined,
    hasSecondAgent: true,
    death,
  };
}

async function openCli(context: ScenarioContext): Promise<Cli> {
  const { target, notes } = context;
  notes.basis.push(target.selfTest ? 'fake gateway' : 'real gateway');
  if (target.selfTest && target.speaks?.includes('openclaw')) notes.facts.Command = 'the built-in fake gateway';
  const environment = target.selfTest ? await openLocalEnvironment(context, 'gateway') : await context.environment();
  const env = { ...target.env, ...(await lendCredentials(target, environment, context.redactor)) };
  if (target.selfTest) {
    // The control target is well-behaved in every layer.
    const flawless = target.speaks?.[0] !== 'openclaw' && { FAKE_OPENCLAW_FLAWLESS: '1' };
    return {
      environment,
      command: FAKE,
      options: { env: { ...flawless, ...env, CANARY_FAULT: target.faults.join() } },
    };
  }

  // An image's own command goes on to start the gateway, with flags that are for a deployment.
  const subcommand = target.command.indexOf('gateway');
  const dropped = subcommand < 0 ? [] : target.command.slice(subcommand + 1);
  if (dropped.length > 0)
    notes.changes.push(`The gateway starts with --bind loopback, in place of ${dropped.join(' ')}`);
  const command = subcommand < 0 ? target.command : target.command.slice(0, subcommand);
  const cwd = target.image?.resolved?.config.workingDir;
  return { environment, command, options: { env, ...(cwd && { cwd }) } };
}

/** Writes the config and registers the MCP server. `mcp set` validates the config, which shows the form that fits. */
async function configure(context: ScenarioContext, cli: Cli, config: JsonObject, url: string): Promise<Verdict> {
  const register = async (agents: JsonObject): Promise<LoggedProcess> => {
    await writeConfig(cli.environment, mergeConfigs(config, agents));
    const entry = JSON.stringify({ url, transport: 'streamable-http' });
    const command = await run(context, cli, 'mcp set', ['mcp', 'set', NAMES.mcpServer, entry]);
    const { startup } = context.target.timeouts;
    if (await settlesWithin(command.exited, startup)) return command;
    const text = `The first command, \`openclaw mcp set\`, did not end within ${duration(startup)}.`;
    throw new VerdictError(fail(text, READ_ITS_OUTPUT, command.lastLines()));
  };
  let child = await register(TWO_AGENTS.keyed);
  if (child.exit?.code !== 0) child = await register(TWO_AGENTS.listed);
  const output = child.lastLines();
  if (child.exit?.code !== 0)
    return fail(`\`openclaw mcp set\` ${child.ending}.`, adviceForError(output.text) ?? READ_ITS_OUTPUT, output);
  const saved = at(await readConfig(cli.environment), 'mcp', 'servers', NAMES.mcpServer);
  if (at(saved, 'url') === url)
    return pass('`openclaw mcp set` saved the server.', observed(CONFIG_PATH, show(saved)), output);
  const text = `After \`openclaw mcp set\`, mcp.servers.${NAMES.mcpServer} is ${show(saved)}.`;
  return fail(text, 'See where this release keeps MCP servers.', output);
}

async function run(
  context: ScenarioContext,
  { environment, command, options }: Cli,
  name: string,
  args: string[],
): Promise<LoggedProcess> {
  const process = await environment.spawn([...command, ...args], options);
  process.stdin.end();
  return new LoggedProcess(context, name, process);
}

function writeConfig(environment: TargetEnvironment, config: JsonObject): Promise<void> {
  return environment.files.write(posix.join(environment.paths.home, CONFIG_PATH), JSON.stringify(config, null, 2), {
    mode: 0o600,
  });
}

async function readConfig(environment: TargetEnvironment): Promise<JsonObject> {
  return JSON5.parse(String((await environment.files.read(posix.join(environment.paths.home, CONFIG_PATH))) ?? '{}'));
}
