/** A target can make any number of requests. */
const MAX_NOTED = 500;
const MAX_PATH_LENGTH = 200;

export interface SeenRequest {
  host: string;
  /** Such as `GET api.example.com/v1/me`. The query is left out, since it may hold a key. */
  line: string;
  /** `prompt` and `answered` got an answer. An `unknown prompt` is a conversation in an API that the model lacks. */
  outcome: 'prompt' | 'answered' | 'refused' | 'unknown prompt';
  /** Why it could not be read, or answered. */
  trouble?: string | undefined;
}

/** What a target asked of the hosts that we answer as. */
export class Traffic {
  /** Each once. */
  readonly requests: SeenRequest[] = [];
  readonly answeredHosts = new Set<string>();
  /** The hosts at which a prompt reached the scripted model. */
  readonly modelHosts = new Set<string>();
  /** By host that a certificate was shown for: the client's alert, if it sent one. */
  readonly #shown = new Map<string, string | undefined>();
  readonly #log: (line: string) => void;
  #lines = 0;
  #wasTrusted = false;
  #shookHands = false;
  #lingered = false;

  constructor(log: (line: string) => void) {
    this.#log = (line): void => {
      if (++this.#lines <= MAX_NOTED) log(line);
    };
  }

  note(method: string, url: URL, outcome: SeenRequest['outcome'], trouble?: string): void {
    const host = url.hostname;
    const line = `${method} ${host}${url.pathname.slice(0, MAX_PATH_LENGTH)}`;
    this.#log(`${line}: ${outcome}${trouble ? `, because ${trouble}` : ''}`);
    if (url.protocol === 'https:') this.#wasTrusted = true;
    if (outcome === 'prompt') this.modelHosts.add(host);
    if (outcome === 'prompt' || outcome === 'answered') this.answeredHosts.add(host);
    const isNew = !this.requests.some((seen) => seen.line === line && seen.outcome === outcome);
    if (isNew && this.requests.length < MAX_NOTED) this.requests.push({ host, line, outcome, trouble });
  }

  noteCertificate(host: string): void {
    if (!this.#shown.has(host) && this.#shown.size < MAX_NOTED) this.#shown.set(host, undefined);
  }

  noteAlert(host: string, alert: string): void {
    this.#log(`${host}: the client rejected the certificate (${alert})`);
    if (this.#shown.has(host)) this.#shown.set(host, alert);
  }

  noteHandshake(): void {
    this.#shookHands = true;
  }

  noteLingering(): void {
    this.#lingered = true;
  }

  /** Those for which a certificate was shown, and no request followed. */
  silentHosts(): string[] {
    return [...this.#shown.keys()].filter((host) => !this.requests.some((seen) => seen.host === host));
  }

  /** Node's TLS sends no alert, so hanging up at once counts too, if no certificate was ever accepted. */
  distrustedHosts(): string[] {
    const hungUp = !this.#wasTrusted && !this.#lingered;
    return this.silentHosts().filter((host) => hungUp || this.#shown.get(host) !== undefined);
  }

  /** Those whose handshake dragged on, if none was ever completed. */
  stalledHosts(): string[] {
    return this.#lingered && !this.#shookHands ? this.silentHosts() : [];
  }
}
