import type { CommandForm } from './forms.ts';
import type { Guild, User } from './guild.ts';

export type Command = CommandForm & { id: string; application_id: string; guild_id?: string };
export type CommandScope = 'global' | 'guild';

/** One write to a bot's commands. */
export interface Registration {
  scope: CommandScope;
  /** Every command that the scope held afterwards. */
  names: string[];
}

/** Each bot's slash commands. They outlive its sessions, and a scope never replaces the other. */
export class Commands {
  private all: Command[] = [];
  private readonly writes: { bot: User; registration: Registration }[] = [];

  constructor(private readonly guild: Guild) {}

  /** Of both scopes, unless one is given. */
  of(bot: User, scope?: CommandScope): Command[] {
    const own = this.all.filter(({ application_id }) => application_id === bot.id);
    return own.filter(({ guild_id }) => !scope || (scope === 'guild') === (guild_id !== undefined));
  }

  registrationsOf(bot: User): Registration[] {
    return this.writes.filter((write) => write.bot === bot).map(({ registration }) => registration);
  }

  /** A command that was there already keeps its id. */
  replace(bot: User, scope: CommandScope, forms: readonly CommandForm[]): Command[] {
    const before = this.of(bot, scope);
    const registered = forms.map((form) => ({
      ...form,
      id: before.find(({ name }) => name === form.name)?.id ?? this.guild.nextId(),
      type: form.type ?? 1,
      description: form.description ?? '',
      application_id: bot.id,
      guild_id: scope === 'guild' ? this.guild.id : undefined,
      version: this.guild.nextId(),
      default_member_permissions: null,
    }));
    this.all = [...this.all.filter((command) => !before.includes(command)), ...registered];
    this.writes.push({ bot, registration: { scope, names: registered.map(({ name }) => name) } });
    return registered;
  }
}
