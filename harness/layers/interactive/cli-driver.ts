import type { PreparedEnvironment } from '../../engine/prepare-environment.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import type { Evidence } from '../../evidence/records.ts';
import { fail, VerdictError } from '../../evidence/verdict.ts';
import { describeExit } from '../../runtime/output.ts';
import type { Cli } from './cli.ts';
import type { Driver, Reply, Request } from './driver.ts';
import { lastScreen } from './terminal/last-screen.ts';
import type { Terminal } from './terminal/terminal.ts';

/** What driving a CLI takes, whoever presses the keys. */
export abstract class CliDriver implements Driver {
  abstract readonly asks: boolean;
  readonly prepared: PreparedEnvironment;
  protected readonly context: ScenarioContext;
  protected readonly cli: Cli;
  protected terminal: Terminal | undefined;

  constructor(context: ScenarioContext, cli: Cli) {
    this.context = context;
    this.cli = cli;
    this.prepared = cli.prepared;
  }

  abstract send(request: Request): Promise<Reply>;

  evidence(): Evidence | undefined {
    if (!this.terminal) return undefined;
    const { transcript, redactor } = this.context;
    const text = lastScreen(this.terminal.text, redactor) || '(blank)';
    return { ...transcript.quote(transcript.add('screen', text)), text };
  }

  async reset(): Promise<void> {
    this.terminal = undefined;
    await this.prepared.environment.endProcesses('kill');
  }

  protected requireRunning({ exit }: Terminal, when: string): void {
    if (exit) throw new VerdictError(fail(`The CLI ${describeExit(exit)} ${when}.`, ''));
  }
}
