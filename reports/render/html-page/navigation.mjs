// The browser's history. Each entry remembers how its view was left, so that Back returns to just that.

import { addressOf, placeAt } from '../../page-address.mjs';

/** @import { Place } from '../../page-address.mjs' */

/** Older entries are drawn afresh. */
const ENTRIES_REMEMBERED = 50;

/** @template Snapshot */
export class PageHistory {
  /** @type {Map<string, Snapshot>} */
  #snapshots = new Map();
  #entry = '';
  /** @type {string | undefined} */
  #run;
  #page;

  /** @param {{ snapshot(): Snapshot, show(place: Place, snapshot: Snapshot | undefined): void }} page */
  constructor(page) {
    this.#page = page;
  }

  /** Shows the place in the address, now and whenever a link or Back changes it. */
  start() {
    history.scrollRestoration = 'manual';
    addEventListener('popstate', () => {
      this.remember();
      this.#follow();
    });
    this.#follow();
  }

  /** Call it before the view changes. */
  remember() {
    this.#snapshots.delete(this.#entry);
    this.#snapshots.set(this.#entry, this.#page.snapshot());
    const [oldest = ''] = this.#snapshots.keys();
    if (this.#snapshots.size > ENTRIES_REMEMBERED) this.#snapshots.delete(oldest);
  }

  /**
   * Puts a place in the address, and draws nothing.
   * @param {Place} place
   * @param {string} [run] Steps of the same run, such as keystrokes, share one entry.
   */
  record(place, run) {
    const address = addressOf(place);
    if (address === location.hash || (run && run === this.#run)) history.replaceState(this.#entry, '', address);
    else history.pushState(this.#newEntry(), '', address);
    this.#run = run;
  }

  #follow() {
    if (typeof history.state === 'string') this.#entry = history.state;
    else history.replaceState(this.#newEntry(), '');
    this.#run = undefined;
    this.#page.show(placeAt(location.hash), this.#snapshots.get(this.#entry));
  }

  /** Entries outlive a reload, so a counter would not do. */
  #newEntry() {
    this.#entry = Math.random().toString(36);
    return this.#entry;
  }
}
