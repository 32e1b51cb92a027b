import { randomBytes } from 'node:crypto';
import type { Command, CommandScope, Registration } from './commands.ts';
import { FORMS, validate } from './forms.ts';
import type { Guild, User } from './guild.ts';
import type { Disconnect, Sessions } from './sessions.ts';

/** An application in the fake Discord, which a program logs in as. */
export class Bot {
  constructor(
    private readonly guild: Guild,
    private readonly sessions: Sessions,
    readonly user: User,
    readonly token: string = madeUpToken(user.id),
  ) {}

  /** How many sockets are logged in with the token now. */
  get connected(): number {
    return this.sessions.connected(this.user);
  }

  /** The global ones and the guild's. */
  get commands(): readonly Command[] {
    return this.guild.commands.of(this.user);
  }

  /** Every write to its commands, oldest first. */
  get registrations(): readonly Registration[] {
    return this.guild.commands.registrationsOf(this.user);
  }

  /** Leaves commands behind, as an earlier run of the program would have. */
  register(names: readonly string[], scope: CommandScope = 'global'): void {
    const forms = names.map((name) => ({ name, description: name }));
    this.guild.commands.replace(this.user, scope, validate(FORMS.commands, forms));
  }

  disconnect(how: Disconnect = 'reconnect'): void {
    this.sessions.disconnect(this.user, how);
  }
}

/** Some clients read the bot's id out of the token's first part. */
function madeUpToken(botId: string): string {
  const parts = [Buffer.from(botId), randomBytes(4), randomBytes(28)];
  return parts.map((part) => part.toString('base64url')).join('.');
}
