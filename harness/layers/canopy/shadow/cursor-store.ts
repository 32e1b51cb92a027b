import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../base/errors.ts';
import { at, stringAt } from '../../../base/json.ts';
import type { Context } from './context.ts';

export interface SavedCursor {
  seq: number;
  /** Whose key read up to there. */
  userId?: string | undefined;
  file?: string;
}

/** One file for each node and agent, so that no daemon's `cursor.db` and no other node's cursor is touched. */
function fileFor({ settings: { dataDir, baseUrl, agentId } }: Context): string | undefined {
  const hash = createHash('sha256').update(`${baseUrl}\n${agentId}`).digest('hex');
  return dataDir && join(dataDir, 'shadow-cursors', `${hash.slice(0, 24)}.json`);
}

export async function loadCursor(context: Context): Promise<SavedCursor> {
  const file = fileFor(context);
  if (!file) return { seq: 0 };
  try {
    const saved: unknown = JSON.parse(await readFile(file, 'utf8'));
    const seq = at(saved, 'cursor');
    if (typeof seq !== 'number' || !Number.isSafeInteger(seq) || seq < 0) throw new Error('it holds no cursor');
    return { seq, userId: stringAt(saved, 'user_id'), file };
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR'].includes(stringAt(error, 'code') ?? '')) {
      const detail = `The run started from 0, because ${file} cannot be read: ${messageOf(error)}.`;
      context.collector.warn('cursor_progress', 'cursor_file_unreadable', detail);
    }
    return { seq: 0, file };
  }
}

export async function saveCursor(context: Context, cursor: number, userId: string | null): Promise<void> {
  const file = fileFor(context);
  if (!file) return;
  const { baseUrl, agentId } = context.settings;
  const saved = context.redactor.value({ base_url: baseUrl, agent_id: agentId });
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(draft, `${JSON.stringify({ ...saved, user_id: userId, cursor })}\n`, { flush: true });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    const detail = `The cursor cannot be saved: ${messageOf(error)}. Choose a data folder that you can write to.`;
    context.collector.gap('cursor_progress', 'cursor_not_saved', detail);
  }
}
