import { posix } from 'node:path';
import type { Adapter, Launch } from '../config/adapter.ts';
import { providerKeys } from '../config/interception.ts';
import type { ScriptedModel } from '../config/model-script.ts';
import type { Traffic } from '../fakes/interception/traffic.ts';
import type { TargetEnvironment } from '../runtime/runtime.ts';

/** Relative to the home. */
const AUTHORITY_FILE = '.agent-canary-authority.pem';
const TRUST_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'AWS_CA_BUNDLE',
  'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
  'DENO_CERT',
];

export interface ConnectOptions {
  adapter: Adapter;
  environment: TargetEnvironment;
  model: ScriptedModel;
  /** A made-up one. */
  key: string;
  /** Gets one line for each request to another host. */
  log(line: string): void;
  defer(cleanup: () => Promise<void>): void;
}

/** Leads the target to a scripted model in the adapter's way: by its settings, by interception, or by both. */
export async function connectScriptedModel(options: ConnectOptions): Promise<{ launch: Launch; traffic?: Traffic }> {
  const { adapter, environment, model, key, log } = options;
  const { paths } = environment;
  const own = adapter.scripted?.({ url: await environment.expose(model), key, paths });
  if (!adapter.intercept) return { launch: own ?? {} };
  const launch = own ?? { env: providerKeys(key) };

  const { startInterceptor } = await import('../fakes/interception/interceptor.ts');
  const { port, certificate, traffic, close } = await startInterceptor({
    modelPort: model.port,
    answers: adapter.intercept.answers,
    log,
  });
  options.defer(close);
  const proxy = await environment.intercept({ port, answeredHosts: traffic.answeredHosts });
  const trust = Object.fromEntries(TRUST_VARIABLES.map((name) => [name, posix.join(paths.home, AUTHORITY_FILE)]));
  return {
    traffic,
    launch: {
      ...launch,
      env: { ...proxy, ...trust, ...launch.env },
      files: { [AUTHORITY_FILE]: certificate, ...launch.files },
    },
  };
}
