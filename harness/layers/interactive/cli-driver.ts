import { describeExit } from '../../acp/connection.ts';
import type { Home } from '../../engine/launch.ts';
import type { Lab } from '../../engine/scenario.ts';
import type { Evidence } from '../../evidence/records.ts';
import { fail, Halt } from '../../evidence/verdict.ts';
import type { Cli } from './cli.ts';
import type { Driver, Reply, Request } from './driver.ts';
import { lastScreen } from './terminal/last-screen.ts';
import type { Terminal } from './terminal/terminal.ts';

/** What driving a CLI takes, whoever presses the keys. */
export abstract class CliDriver implements Driver {
  abstract readonly asks: boolean;
  readonly home: Home;
  protected readonly lab: Lab;
  protected readonly cli: Cli;
  protected terminal: Terminal | undefined;

  constructor(lab: Lab, cli: Cli) {
    this.lab = lab;
    this.cli = cli;
    this.home = cli.home;
  }

  abstract send(request: Request): Promise<Reply>;

  evidence(): Evidence | undefined {
    if (!this.terminal) return undefined;
    const { transcript, redactor } = this.lab;
    const text = lastScreen(this.terminal.text, redactor) || '(blank)';
    return { ...transcript.quote(transcript.add('screen', text)), text };
  }

  async reset(): Promise<void> {
    this.terminal = undefined;
    await this.home.place.endProcesses('kill');
  }

  protected requireRunning({ exit }: Terminal, when: string): void {
    if (exit) throw new Halt(fail(`The CLI ${describeExit(exit)} ${when}.`, ''));
  }
}
