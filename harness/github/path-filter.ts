// A workflow's `paths` are not ordinary globs: `**` may stand anywhere, and `?` and `+` repeat what comes before them.

const TOKEN = /\*\*\/|\*\*?|(\\.|\[[a-zA-Z\d-]+\]|.)([?+]?)/gsu;
const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*' };

/** Whether a change of this file starts a workflow with these `paths`. The last pattern that matches decides. */
export function matchesPathFilter(patterns: readonly string[], path: string): boolean {
  const deciding = patterns.findLast((pattern) => toRegExp(pattern.replace(/^!/, '')).test(path));
  return deciding !== undefined && !deciding.startsWith('!');
}

function toRegExp(pattern: string): RegExp {
  const source = pattern.replace(TOKEN, (token, item: string | undefined, repeat: string) => {
    if (item === undefined) return WILDCARDS[token] as string;
    if (/^\[.+\]$/.test(item)) return item + repeat;
    return item.replace(/^\\(?=.)/, '').replace(/[$()*+.?[\\\]^{|}]/, '\\$&') + repeat;
  });
  return new RegExp(`^${source}$`, 'su');
}
