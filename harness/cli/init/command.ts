import type { Command } from 'commander';
import { UsageError } from '../../base/errors.ts';
import { describeLayers, nextLayers } from './next-layers.ts';
import { type ScaffoldFile, scaffoldCanaryConfig, scaffoldVitestConfig } from './scaffold.ts';

interface Options {
  agent?: string;
  env?: string[];
}

export function define(command: Command): void {
  command
    .argument('[command...]', 'after --, the command that speaks ACP')
    .option('--agent <name>', 'start the command, and draft an adapter of this name from what it does')
    .option(
      '--env <NAME=VALUE>',
      "a variable for the agent, in which {url} and {key} are the scripted model's; repeatable",
      (value, earlier: string[] = []) => [...earlier, value],
    )
    .addHelpText('after', '\nNo file is ever overwritten. With an adapter that exists, --agent observes through it.')
    .action(init);
}

async function init(command: string[], { agent, env = [] }: Options): Promise<void> {
  if (agent === undefined && command.length + env.length > 0) {
    throw new UsageError('A command and --env need --agent, as in: init --agent my-agent -- my-agent --acp');
  }
  const root = process.cwd();
  const name = agent?.trim();
  const adapter =
    name === undefined ? undefined : await (await import('./add-agent.ts')).addAgent(root, { name, command, env });
  const config = scaffoldCanaryConfig(root, name && adapter ? { name, adapter: `./${adapter.file}` } : undefined);
  const vitest = scaffoldVitestConfig(root);

  const variable = adapter && !config.written ? `CANARY_AGENT=./${adapter.file} ` : '';
  const paragraphs = [
    [adapter ?? [], config, vitest].flat().map(describe).join('\n'),
    ...(adapter?.advice ?? []),
    vitest.theirs &&
      `${vitest.theirs} is yours, and is unchanged. To run the layers from it instead, make it export\ncanary({ beside: YOUR_CONFIG }), with canary from 'agent-canary/vitest'.`,
    vitest.sharedWithTests && 'Your own tests are now the project `default`. With no --project, the layers run too.',
    config.written && 'Reports go to canary-report/, which belongs in .gitignore.',
    describeLayers(
      adapter?.layers ?? nextLayers(),
      `${variable}npx vitest run${vitest.theirs ? ` --config ${vitest.file}` : ''}`,
    ),
  ];
  console.log(paragraphs.filter(Boolean).join('\n\n'));
}

function describe({ file, written }: ScaffoldFile): string {
  return written ? `Wrote ${file}.` : `Kept ${file}, which was already there.`;
}
