// `init --agent`: observes an agent, and drafts its adapter or says what the one that exists should hold.

import { join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { HarnessError, UsageError } from '../../base/errors.ts';
import { importModule } from '../../base/import-module.mjs';
import { show } from '../../base/json.ts';
import { joinWords } from '../../base/shell-words.ts';
import { isFile } from '../../base/user-paths.ts';
import type { Adapter } from '../../config/adapter.ts';
import { targetName } from '../../config/schema-parts.ts';
import type { Target } from '../../config/target.ts';
import { outputFolder, readVariables } from '../../config/variables.ts';
import { resolveTargets } from '../../plan/resolve-targets.ts';
import { secretsUsedBy } from '../../runtime/command/used-secrets.ts';
import { maskSecrets, splitWords } from '../../runtime/command/words.ts';
import { projectContext } from '../project-targets.ts';
import { draftAdapter, observedKeys } from './draft.ts';
import { parseVariables } from './model-variables.ts';
import { type NextLayers, nextLayers } from './next-layers.ts';
import { isTaken, type ScaffoldFile, writeIfAbsent } from './scaffold.ts';
import { oneLine } from './source-text.ts';
import { study } from './study.ts';
import { summarise } from './summary.ts';

export interface AgentRequest {
  name: string;
  /** Empty takes the command of the adapter that exists. */
  command: string[];
  env: string[];
}

/** `advice` is what is left for the user to do. */
export async function addAgent(
  root: string,
  typed: AgentRequest,
): Promise<ScaffoldFile & { advice: string[]; layers: NextLayers }> {
  const request = { ...typed, command: wordsOf(typed.command, root) };
  const { name, command } = request;
  // In a clone, the draft becomes a built-in adapter.
  const isClone = fileURLToPath(new URL('../../..', import.meta.url)) === root + sep;
  const file = `${isClone ? 'adapters' : 'canary'}/${name}.ts`;
  const exists = checkRequest(request, typed.command, root, file);
  const variables = exists ? undefined : parseVariables(request.env);
  const target = await targetFor(request, exists ? `./${file}` : undefined);
  const adapter = (await importModule(target.adapterPath)).default as Adapter;
  const out = outputFolder(process.env, root);

  console.log(`Observing ${oneLine(target.commandLine)}${exists ? ` through ${file}` : ''}, in a throwaway home.`);
  const seen = await study({ target, adapter, variables, out });
  const transcript = seen.transcript ? `The transcript is ${relative(root, join(out, seen.transcript))}.` : '';
  if (seen.agent === undefined) {
    const trouble = seen.trouble.map(oneLine).join(' ');
    throw new HarnessError(
      `No adapter was drafted. ${trouble}\nGive the command that speaks ACP on stdio. It often needs a word such as --acp. ${transcript}`,
    );
  }
  console.log(`\n${summarise(seen)}\n\n${transcript}\n`);

  const advice: string[] = [];
  if (!seen.model) {
    advice.push(
      `Make \`scripted\` or \`intercept\` in ${file} lead the agent to the model, and run: ${isClone ? 'npm run canary --' : 'npx agent-canary'} init --agent ${name}`,
    );
  } else if (exists && adapter.generic) advice.push(`It now reaches the model. Remove \`generic: true\` from ${file}.`);
  if (seen.model?.tools.length && Object.values(seen.model.chosen).includes(undefined)) {
    advice.push('A tool was not recognised. If one of those offered does that job, name it in `dialect.toolCall`.');
  }
  const keys = observedKeys(seen).map((line) => `\n  ${line}`);
  if (exists && keys.length > 0) advice.push(`As observed, ${file} should hold:${keys.join('')}`);
  const from = isClone ? '../index.ts' : 'agent-canary';
  return {
    ...writeIfAbsent(root, file, draftAdapter({ name, command, from }, seen)),
    advice,
    layers: nextLayers(seen, adapter),
  };
}

/** The whole command may have been quoted, as it is in CANARY_COMMAND. */
function wordsOf(command: string[], root: string): string[] {
  const [line = '', ...more] = command;
  if (more.length > 0 || !/\s/.test(line) || isFile(resolve(root, line))) return command;
  return splitWords(line, { root, env: process.env, where: 'The command' });
}

/** Gives whether the adapter exists. `typed` is the command before its variables were expanded. */
function checkRequest({ name, command, env }: AgentRequest, typed: string[], root: string, file: string): boolean {
  if (!targetName.safeParse(name).success) {
    throw new UsageError(`--agent is ${show(name)}. Use letters, digits, ".", "_" and "-" in a name.`);
  }
  const exists = isTaken(root, file);
  if (!exists && command.length === 0) {
    throw new UsageError(`Give the command that speaks ACP after --, as in: init --agent ${name} -- ${name} --acp`);
  }
  if (exists && env.length > 0) {
    throw new UsageError(
      `${file} exists, and is never overwritten. Put the variables in its \`scripted\`, or remove it.`,
    );
  }
  const written = joinWords([...command, ...env.filter((assignment) => !assignment.includes('{key}'))]);
  const expanded = secretsUsedBy([...typed, ...env], process.env);
  if (maskSecrets(written) !== written || expanded.some((secret) => [...command, ...env].join(' ').includes(secret))) {
    throw new UsageError(
      "A key or token would be written into the adapter. The scripted model needs none: use --env 'NAME={key}' for a made-up one.",
    );
  }
  return exists;
}

/** Whatever the config and the environment select, this is one process with the scripted model. */
async function targetFor({ name, command }: AgentRequest, adapter: string | undefined): Promise<Target> {
  const variables = readVariables({
    CANARY_AGENT: adapter,
    CANARY_COMMAND: joinWords(command),
    CANARY_TIMEOUT: process.env.CANARY_TIMEOUT,
  });
  try {
    const { targets } = await resolveTargets({ file: 'canary.config.ts' }, variables, {
      ...projectContext(),
      root: process.cwd(),
    });
    return { ...(targets[0] as Target), name };
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(error.message.replace('CANARY_COMMAND', 'The command')) : error;
  }
}
