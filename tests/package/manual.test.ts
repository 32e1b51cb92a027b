import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { micromark } from 'micromark';
import { expect, test } from 'vitest';
import { filesBelow } from '../../scripts/package/shipped.mjs';
import { REPO } from '../support/run-canary.ts';
import { exportsOf } from './exports.ts';

const read = (file) => readFileSync(join(REPO, file), 'utf8');
const isPage = (file) => file.endsWith('.md');
const manifest = JSON.parse(read('package.json'));

/** `dist/` is left out: a clone lacks it, and a link has to work in both. npm always adds the files at the top. */
const folders = manifest.files.filter((folder) => folder !== 'dist');
const shipped = [
  'README.md',
  'LICENSE',
  'package.json',
  ...folders.flatMap((folder) => filesBelow(join(REPO, folder)).map((file) => `${folder}/${file}`)),
];

/** As GitHub makes them from headings. */
function anchorsOf(html) {
  return [...html.matchAll(/<h\d>(.*?)<\/h\d>/g)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/<.*?>|&\w+;|[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** The relative links of these pages that lead to none of the files, or to no heading there. */
function brokenLinks(pages, files, textOf) {
  const rendered = new Map(pages.map((page) => [page, micromark(textOf(page))]));
  return [...rendered].flatMap(([page, html]) =>
    [...html.matchAll(/<(?:a href|img src)="(?!\w+:)(.*?)"/g)].flatMap(([, link]) => {
      const [path, anchor] = decodeURI(link).split('#');
      const file = path ? posix.join(posix.dirname(page), path).replace(/\/$/, '') : page;
      const exists = !path || files.some((each) => each === file || each.startsWith(`${file}/`));
      return exists && (!anchor || anchorsOf(rendered.get(file) ?? '').includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
}

test('each link of the manual leads to a shipped file, and to a heading in it', () => {
  expect(brokenLinks([...shipped.filter(isPage), 'CONTRIBUTING.md'], shipped, read)).toEqual([]);
});

test('a missing file, image or heading is noticed, and code is not taken for a link', () => {
  const pages = {
    'README.md': '[a](docs/a.md#the-ctrl-key) [b](docs/) [c](https://example.com) `[d](no.md)` [e](docs/a.md#gone)',
    'docs/a.md': '## The `Ctrl+]` key\n\n| [a](#the-ctrl-key) | [b](../schemas/report.json) |\n\n![c](gone.png)',
  };
  const files = Object.keys(pages);
  expect(brokenLinks(files, files, (page) => pages[page])).toEqual([
    'README.md: docs/a.md#gone',
    'docs/a.md: ../schemas/report.json',
    'docs/a.md: gone.png',
  ]);
});

/** What a page imports from the package that it does not export. Types leave no trace to look for. */
async function missingImports(text) {
  const missing = [];
  for (const [, type, list, path] of text.matchAll(/import (type )?\{([^}]*)\} from 'agent-canary(.*?)'/g)) {
    if (!manifest.exports[`.${path}`]) {
      missing.push(`agent-canary${path}`);
      continue;
    }
    // `agent-canary/vitest` only passes on what index.ts has.
    const exported = await exportsOf(`${path === '' || path === '/vitest' ? 'index' : path}.ts`);
    const names = type ? [] : list.split(',').map((each) => each.trim().split(/\s/)[0]);
    missing.push(...names.filter((name) => name && name !== 'type' && !exported.includes(name)));
  }
  return missing;
}

test.for(shipped.filter((file) => isPage(file) && read(file).includes("from 'agent-canary")))(
  '%s imports only what is exported',
  async (page) => {
    expect(await missingImports(read(page))).toEqual([]);
  },
);

test('a private name or entry is noticed', async () => {
  const page = `import { type Adapter, defineAdapter as define, loadAdapter } from 'agent-canary';
import { Pod } from 'agent-canary/harness/pod';`;
  expect(await missingImports(page)).toEqual(['loadAdapter', 'agent-canary/harness/pod']);
});

test("the README's check is one of the examples, which are run", () => {
  const [, shown] = /^```ts\n(.*?)^```$/ms.exec(read('README.md'));
  const suites = shipped.filter((file) => file.endsWith('.canary.ts'));
  expect(suites.map(read).join('\n')).toContain(shown);
});
