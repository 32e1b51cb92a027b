const PROGRESS_EVERY_MS = 2000;

export interface PullEvent {
  status?: string;
  id?: string;
  error?: string;
  progressDetail?: { current?: number; total?: number };
}

/** Lines, and not a bar that redraws itself, because they also go to CI logs. */
export function progressReporter(
  log: (text: string) => void,
  now = (): number => performance.now(),
): (event: PullEvent) => void {
  const layers = new Map<string, { received: number; done: boolean }>();
  let loggedAt = now();
  return ({ id, status = '', progressDetail }) => {
    if (!id || status.startsWith('Pulling from')) return;
    const layer = layers.get(id) ?? { received: 0, done: false };
    layers.set(id, layer);
    if (status === 'Downloading') layer.received = progressDetail?.current ?? layer.received;
    layer.done = status === 'Pull complete' || status === 'Already exists';
    if (now() - loggedAt < PROGRESS_EVERY_MS) return;
    loggedAt = now();
    const all = [...layers.values()];
    const megabytes = Math.round(all.reduce((sum, { received }) => sum + received, 0) / 1e6);
    log(`${all.filter(({ done }) => done).length} of ${all.length} layers, ${megabytes} MB received`);
  };
}
