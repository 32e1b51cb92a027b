import type { FakeDiscord, Person, Role } from '../../../discord.ts';

/** Who is on the server besides the gateway's bot and the fake's first person. */
export interface Members {
  /** Allowed, where the gateway takes a list of users. */
  colleague: Person;
  stranger: Person;
  /** Bots that a scenario plays by hand. Gateways that take a list of bots trust only the first. */
  partnerBot: Person;
  otherBot: Person;
  /** Both roles hold the gateway's bot, and only the first is set up to call it. */
  botsRole: Role;
  staffRole: Role;
}

/** The colleague's. It needs quoting in any format. */
export const NICKNAME = 'Zoë "Z" \\ 李';

const byServer = new WeakMap<FakeDiscord, Members>();

/** Adds them to the server at the first call. */
export function membersOf(fake: FakeDiscord): Members {
  const known = byServer.get(fake);
  if (known) return known;
  const colleague = fake.addPerson('colleague', { displayName: 'Colleague', nickname: NICKNAME });
  const members = {
    colleague,
    stranger: fake.addPerson('stranger'),
    partnerBot: fake.addPerson('partner-bot', { bot: true }),
    otherBot: fake.addPerson('other-bot', { bot: true }),
    botsRole: fake.addRole('bots', { members: [fake.bot] }),
    staffRole: fake.addRole('staff', { members: [fake.bot, colleague.user] }),
  };
  byServer.set(fake, members);
  return members;
}
