/** A POSIX command that prints the file. */
export function readCommand(path: string): string {
  return `cat -- '${path.replaceAll("'", `'\\''`)}'`;
}

/** The `apply_patch` text that creates or replaces a file. The format ends every file with a newline. */
export function addFilePatch(path: string, content: string): string {
  const lines = content.replace(/\n$/, '').split('\n');
  return ['*** Begin Patch', `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), '*** End Patch', ''].join(
    '\n',
  );
}
