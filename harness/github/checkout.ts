export interface Checkout {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Branch {
  name: string;
  commit: string | undefined;
  /** The ref that it tracks, and that ref's repository as `owner/name` in lower case. */
  upstream: { ref: string | undefined; repository: string | undefined };
  /** Where it may have been pushed, as `owner:branch`, the likeliest first. */
  heads: string[];
}

/** Undefined outside a repository, and on a detached head. */
export async function currentBranch({ cwd, env }: Checkout): Promise<Branch | undefined> {
  const { execa } = await import('execa');
  const git = async (...args: string[]): Promise<string | undefined> => {
    const { failed, stdout } = await execa('git', args, { cwd, env, extendEnv: false, reject: false });
    return (!failed && stdout.trim()) || undefined;
  };
  const repositoryOf = async (remote = 'origin'): Promise<string | undefined> =>
    repositoryIn((await git('config', `remote.${remote}.url`)) ?? remote);

  const name = await git('symbolic-ref', '--quiet', '--short', 'HEAD');
  if (!name) return undefined;
  const remote = await git('config', `branch.${name}.remote`);
  const pushRemote = (await git('config', `branch.${name}.pushRemote`)) ?? (await git('config', 'remote.pushDefault'));
  const upstream = { ref: await git('config', `branch.${name}.merge`), repository: await repositoryOf(remote) };
  // A branch's name alone proves nothing: many forks have a `main` or a `patch-1`.
  const pushedTo = [
    [await repositoryOf(pushRemote ?? remote), name],
    [await repositoryOf(), name],
    [upstream.repository, upstream.ref?.replace('refs/heads/', '')],
  ];
  const heads = pushedTo.flatMap(([repository, branch]) =>
    repository && branch ? `${repository.split('/')[0]}:${branch}` : [],
  );
  return { name, commit: await git('rev-parse', 'HEAD'), upstream, heads: [...new Set(heads)] };
}

/** `owner/name`, in lower case, from an HTTPS or SSH remote. */
function repositoryIn(remote: string): string | undefined {
  return /[:/]([^/:]+\/[^/]+?)(?:\.git)?\/?$/.exec(remote)?.[1]?.toLowerCase();
}
