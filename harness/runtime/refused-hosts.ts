import type { AnyHostFake } from './runtime.ts';

export const MAX_HOSTS = 200;
const MAX_HOST_LENGTH = 253;

/** The hosts that a target asked for, less those that a fake answered as. */
export class RefusedHosts {
  readonly #asked = new Set<string>();
  readonly #answered: ReadonlySet<string>[] = [];

  add(host: string): void {
    if (host && this.#asked.size < MAX_HOSTS) this.#asked.add(host.slice(0, MAX_HOST_LENGTH));
  }

  except({ answeredHosts }: AnyHostFake): void {
    this.#answered.push(answeredHosts);
  }

  /** Sorted. `lookedUp` are names that the target asked a name server for. */
  list(lookedUp: string[] = []): string[] {
    const hosts = [...new Set([...this.#asked, ...lookedUp])];
    return hosts.filter((host) => !this.#answered.some((answered) => answered.has(host))).sort();
  }
}
