import type { JsonObject } from '../../base/json.ts';
import type { Clock } from './clock.ts';
import { type Account, type Claim, newId, type Source, sameSource } from './records.ts';

const TTL = { default: 120, least: 15, most: 1800 };

export interface ClaimOptions {
  ttlSeconds?: number | undefined;
  takeover?: boolean;
  metadata?: JsonObject | null;
}

export type ShownClaim = Claim & { active: boolean };

/** A claim locks a source, so everyone who is mentioned in one message competes for the same claim. */
export class Claims {
  readonly all: Claim[] = [];
  /** Copies of the claims that ran out while they were held. */
  readonly lapsed: Claim[] = [];
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Expiry is noticed on access. */
  live(source: Source): ShownClaim | null {
    const claim = this.#find(source);
    if (!claim || claim.released_at) return null;
    if (Date.parse(claim.expires_at) > this.#clock.now()) return { ...claim, active: true };
    Object.assign(claim, { released_at: this.#clock.iso(), release_reason: 'expired' });
    this.lapsed.push({ ...claim });
    return null;
  }

  /** The claim as a list of mentions shows it. A list notices no expiry, so one that ran out stays there, inactive. */
  unreleased(source: Source): ShownClaim | null {
    const claim = this.#find(source);
    return claim && !claim.released_at ? { ...claim, active: Date.parse(claim.expires_at) > this.#clock.now() } : null;
  }

  claim(
    source: Source,
    by: Account,
    { ttlSeconds = TTL.default, takeover = false, metadata = null }: ClaimOptions = {},
  ): { claimed: boolean; reason: string; claim: ShownClaim } {
    const live = this.live(source);
    const rival = live && live.claimed_by_user_id !== by.id;
    if (rival && !takeover) return { claimed: false, reason: 'already_claimed', claim: live };

    const earlier = this.#find(source);
    const claim: Claim = {
      id: earlier?.id ?? newId('MCL'),
      source_type: source.source_type,
      source_id: source.source_id,
      channel_id: source.channel_id ?? earlier?.channel_id ?? null,
      claimed_by_user_id: by.id,
      claimed_by_username: by.username,
      claimed_at: this.#clock.iso(),
      expires_at: this.#clock.iso(Math.min(Math.max(ttlSeconds, TTL.least), TTL.most) * 1000),
      released_at: null,
      release_reason: null,
      metadata: metadata ?? earlier?.metadata ?? null,
    };
    if (earlier) Object.assign(earlier, claim);
    else this.all.push(claim);
    const afresh = earlier ? 'reclaimed' : 'claimed';
    const held = rival ? 'taken_over' : 'renewed';
    return { claimed: true, reason: live ? held : afresh, claim: { ...claim, active: true } };
  }

  release(
    source: Source,
    by: Account,
    reason: string,
    force = false,
  ): { released: boolean; reason: string; claim: ShownClaim | null } {
    const live = this.live(source);
    if (!live) return { released: false, reason: 'not_claimed', claim: null };
    if (live.claimed_by_user_id !== by.id && !force) return { released: false, reason: 'not_owner', claim: live };
    const ending = { released_at: this.#clock.iso(), release_reason: reason };
    Object.assign(this.#find(source) as Claim, ending);
    return { released: true, reason, claim: { ...live, ...ending, active: false } };
  }

  #find(source: Source): Claim | undefined {
    return this.all.find((claim) => sameSource(claim, source));
  }
}
