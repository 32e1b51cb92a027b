import { join } from 'node:path';
import type { EnvironmentPaths } from '../../config/adapter.ts';

type Variables = Record<string, string>;

const INHERITED = ['PATH', 'LANG', 'LC_ALL', 'LC_CTYPE', 'TZ', 'USER', 'LOGNAME', 'SHELL'];
const INHERITED_ON_WINDOWS = ['SystemRoot', 'SystemDrive', 'windir', 'ComSpec', 'PATHEXT', 'USERNAME'];
export const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
export const TRUST = [
  'NODE_EXTRA_CA_CERTS',
  'NODE_USE_SYSTEM_CA',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'AWS_CA_BUNDLE',
  'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
];
const LOOPBACK = '127.0.0.1,localhost,::1';

function inherit(names: string[]): Variables {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

/** The variables that name a folder in the home. */
export function homeFolders(home: string): Variables {
  return {
    XDG_CONFIG_HOME: join(home, '.config'),
    XDG_CACHE_HOME: join(home, '.cache'),
    XDG_DATA_HOME: join(home, '.local', 'share'),
    XDG_STATE_HOME: join(home, '.local', 'state'),
    ...(process.platform === 'win32' && {
      APPDATA: join(home, 'AppData', 'Roaming'),
      LOCALAPPDATA: join(home, 'AppData', 'Local'),
    }),
  };
}

export function environmentVariables({ home, temp }: EnvironmentPaths): Variables {
  return {
    ...inherit(INHERITED),
    ...(process.platform === 'win32' && { ...inherit(INHERITED_ON_WINDOWS), USERPROFILE: home, TEMP: temp, TMP: temp }),
    ...homeFolders(home),
    HOME: home,
    TMPDIR: temp,
  };
}

export function recordedNetwork(proxy: string): Variables {
  return {
    ...Object.fromEntries(PROXIES.map((name) => [name, proxy])),
    NO_PROXY: LOOPBACK,
    no_proxy: LOOPBACK,
    // Node's own fetch ignores the proxy variables without this.
    NODE_USE_ENV_PROXY: '1',
  };
}

export function usersNetwork(): Variables {
  const own = process.env.no_proxy || process.env.NO_PROXY;
  // Most clients read `*` as "every host" only when it stands alone.
  const direct = own === '*' ? own : [own, LOOPBACK].filter(Boolean).join(',');
  return { ...inherit([...PROXIES, ...TRUST, 'NODE_USE_ENV_PROXY']), NO_PROXY: direct, no_proxy: direct };
}
