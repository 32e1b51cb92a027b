import { runningTime } from '../../base/running-time.mjs';
import { duration } from '../../base/wait.ts';
import type { InteractiveCli } from '../../config/interactive-cli.ts';
import { causedBy, inTrouble, VerdictError } from '../../evidence/verdict.ts';
import { echoOf, isMenu } from './key-probes.ts';
import { choose } from './menu.ts';
import { atRest, ScreenWatch, STILL_MS } from './screen-watch.ts';
import { asksForTrust, asksSomething, lacksNetwork } from './screen-words.ts';
import type { Terminal } from './terminal/terminal.ts';

const ADVICE =
  "Read the last screen. Keep a first-run question away with the adapter's `interactive.firstRun`, describe a " +
  'permission dialog in `interactive.dialog`, or do the steps yourself with `agent-canary interactive`.';

/** A screen that the script cannot work says nothing about the agent. */
export function unrecognised(what: string): VerdictError {
  const verdict = inTrouble(`The CLI's screen was not recognised: ${what}.`, ADVICE);
  return new VerdictError(causedBy({ key: 'interactive.screen-unknown', side: 'agent' }, verdict));
}

/**
 * Waits until the CLI shows what is typed, or exits. It agrees to trust the workspace, which holds only our own files,
 * and gives up early only on a sign that the CLI waits for something else.
 * A screen that is blank or does not react may be a slow start, and gets the whole limit.
 */
export async function awaitPrompt(
  terminal: Terminal,
  hints: InteractiveCli | undefined,
  { limitMs, graceMs, onTrust }: { limitMs: number; graceMs: number; onTrust?(entry: string): void },
): Promise<void> {
  const watch = new ScreenWatch(terminal, hints ?? {});
  let askedSince: number | undefined;
  let wasAskedForTrust = false;
  for (const end = runningTime() + limitMs; runningTime() < end; ) {
    const view = await watch.next();
    const { screen, hint } = view;
    const asks = hint !== 'ready' && asksSomething(screen);
    if (terminal.exit && asks) throw unrecognised('it asked something, and exited');
    if (terminal.exit && lacksNetwork(screen)) throw unrecognised('it wanted the network, and exited');
    if (terminal.exit) return;
    if (!wasAskedForTrust && asksForTrust(screen)) {
      if (view.selectedMs < STILL_MS) continue;
      wasAskedForTrust = true;
      const entry = await choose(terminal, 'trust');
      if (entry) onTrust?.(entry);
      if (entry) await terminal.until((now) => !asksForTrust(now), graceMs);
      askedSince = undefined;
      continue;
    }
    askedSince = asks ? (askedSince ?? runningTime()) : undefined;
    const waits = askedSince !== undefined && runningTime() - askedSince >= graceMs;
    if (!screen || !(waits || atRest(view, 2 * STILL_MS))) continue;

    const echo = await echoOf(terminal);
    if (echo === 'cli' || (echo === 'terminal' && hint === 'ready')) return;
    if (echo === 'terminal' && !hints?.ready && !asksSomething(screen.slice(screen.lastIndexOf('\n') + 1))) {
      // It reads whole lines, or has yet to start. Most CLIs that have a description read single keys.
      if (!hints || (await terminal.until((now) => now !== screen, graceMs)) === 'timeout') return;
    }
    if (waits) throw unrecognised('it asks something, and takes no request');
    if (echo === 'none' && hint !== 'ready' && terminal.screen === screen && (await isMenu(terminal))) {
      throw unrecognised('it shows a menu, and takes no request');
    }
  }
  throw unrecognised(`it took no request within ${duration(limitMs)}`);
}
