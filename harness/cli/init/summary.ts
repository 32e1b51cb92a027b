// What `init --agent` tells the user that it saw.
import { apiAndHost, toolChoices } from './draft.ts';
import { oneLine } from './source-text.ts';
import type { Study } from './study.ts';

export function summarise(study: Study): string {
  const { model, modes } = study;
  const unmapped = model && Object.values(model.chosen).includes(undefined);
  // Their parameters are what a `dialect` is written from.
  const tools = model?.tools.map(({ name, parameters }) => (unmapped ? `${name}(${parameters.join(', ')})` : name));
  const conduct = study.conduct.map(({ mode, write, command }) => {
    const name = mode === undefined ? '(it has none)' : `${mode}${mode === modes?.current ? ' (default)' : ''}`;
    return `${name}: a write ${write}, a command ${command}`;
  });
  const list = (items: readonly string[] = []): string[] => (items.length > 0 ? [items.join(', ')] : []);
  const rows: [string, string[]][] = [
    ['Agent', study.agent ? [study.agent] : []],
    ['Capabilities', list(study.capabilities)],
    ['Login methods', list(study.authMethods)],
    ['Model API', [model ? `${apiAndHost(model)}, asking for ${model.name}` : 'It never called the scripted model.']],
    ['Models offered', list(study.models?.values)],
    ['Tools offered', list(tools)],
    ['Tools chosen', model ? [toolChoices(model)] : []],
    ['Modes', conduct.length > 0 ? conduct : list(modes?.values)],
    ['Requests', study.requests],
    ['Hosts refused', list(study.refusedHosts)],
    ['Trouble', study.trouble],
  ];
  return rows
    .flatMap(([label, lines]) => lines.map((line, index) => `  ${(index ? '' : label).padEnd(15)}${oneLine(line)}`))
    .join('\n');
}
