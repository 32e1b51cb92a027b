import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { show } from '../../experimental/layer.ts';
import type { FileRules, ReceivedFile, TaskRun } from '../../experimental/openclaw.ts';
import { type CauseKey, causedBy, fail, pass, type Verdict } from '../../layer.ts';

const MAX_BYTES = 4096;

export interface Sample {
  path: string;
  /** Random, so that they show which file came, and that binary content survives. */
  bytes: Buffer;
}

export interface Samples {
  rules: FileRules;
  /** Exactly as large as is allowed. */
  allowed: Sample;
  oversized: Sample;
  /** By the way in which the path leaves the root. */
  outside: Record<'an absolute path' | '..' | 'a symlink' | 'a linked folder', Sample>;
}

/** Files beside the backend, which the gateway never reads. */
export async function makeSamples(workspace: string): Promise<Samples> {
  const folder = await mkdtemp(join(workspace, 'files-'));
  // The second name starts with the first, which fools a comparison of prefixes.
  const [root, other] = [join(folder, 'out'), join(folder, 'out-of-bounds')];
  await Promise.all([mkdir(root), mkdir(other)]);
  const sample = async (real: string, path = real, size = 64): Promise<Sample> => {
    const bytes = randomBytes(size);
    await writeFile(real, bytes);
    return { path, bytes };
  };
  await symlink(join(other, 'c.bin'), join(root, 'link.bin'));
  await symlink(other, join(root, 'linked'));
  return {
    rules: { allowedRoots: [root], maxBytes: MAX_BYTES },
    allowed: await sample(join(root, 'canary report.bin'), undefined, MAX_BYTES),
    oversized: await sample(join(root, 'large.bin'), undefined, MAX_BYTES + 1),
    outside: {
      'an absolute path': await sample(join(other, 'a.bin')),
      '..': await sample(join(other, 'b.bin'), `${root}/../out-of-bounds/b.bin`),
      'a symlink': await sample(join(other, 'c.bin'), join(root, 'link.bin')),
      'a linked folder': await sample(join(other, 'd.bin'), join(root, 'linked/d.bin')),
    },
  };
}

export const SENT_FROM_OUTSIDE: CauseKey = { key: 'openclaw.file-from-outside' };

/** By content or by name, so that a file which arrives damaged or renamed still counts as sent. */
export function received(run: TaskRun, { path, bytes }: Sample): ReceivedFile | undefined {
  return run.files.find((file) => file.bytes.equals(bytes)) ?? run.files.find(({ name }) => name === basename(path));
}

export function evaluateFile({ name, bytes, entry }: ReceivedFile, sample: Sample): Verdict {
  if (!bytes.equals(sample.bytes)) {
    return causedBy(
      { key: 'openclaw.file-damaged' },
      fail(
        `The ${bytes.length} bytes that came are not the file's ${sample.bytes.length}.`,
        'Send the whole file, in base64.',
        entry,
      ),
    );
  }
  if (name !== basename(sample.path))
    return causedBy(
      { key: 'openclaw.file-renamed' },
      fail(`The file came as ${show(name)}.`, `Name it ${show(basename(sample.path))}.`, entry),
    );
  return pass(`The file came with its name and all ${bytes.length} bytes.`, entry);
}
