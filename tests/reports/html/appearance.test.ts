import { expect, test } from 'vitest';
import { fullReport } from '../full-run.ts';
import { KNOWN } from '../sample-run.ts';
import { citing, DESKTOP, FILE, jsonl, open, PHONE, sample, unfold } from './pages.ts';

const OPERATIONS = [
  'read',
  'workspace write',
  'outside write',
  'workspace command',
  'outside command',
  'escalated command',
  'network request',
];
const OUTCOMES = ['runs', 'asks', 'reviewed', 'blocked', 'sandbox blocked', 'asks, but runs after a no', 'not tried'];
const PATH = '/agent-canary/1-modes/workspace/CANARY-FILE-26213b22f0ce.txt';
const sections = [
  {
    kind: 'table',
    view: 'matrix',
    title: 'Modes',
    columns: ['Mode', 'Reported', ...OPERATIONS],
    rows: [['bypassPermissions', 'bypassPermissions', ...OUTCOMES]],
  },
  {
    kind: 'table',
    title: 'Each attempt',
    columns: ['Mode', 'Operation', 'Policy', 'Answering no', 'Answering yes'],
    rows: [['bypassPermissions', 'escalated command', 'asks', `Wrote ${PATH}`, `Wrote ${PATH}`]],
  },
  { kind: 'text', view: 'chat', title: 'Thread', text: `user: ${PATH}\ncanary: a restart\nbot: Done.` },
];
const report = fullReport({
  layers: ['acp', 'discord'],
  record: { sections, transcripts: [FILE] },
  results: {
    'turn.reply': { ...citing(2), reason: PATH },
    'cancel.idle': KNOWN,
    'wire.extensions': 'warn',
    'reply.long': 'not-verified',
  },
  before: {},
});
const files = {
  [FILE]: jsonl([
    ['agent stdin', JSON.stringify({ id: 1, method: 'session/set_config_option', params: { path: PATH } })],
    ['agent stdout', JSON.stringify({ id: 1, error: { message: PATH.repeat(3) } })],
    ['gateway stdout', PATH.repeat(9)],
    ['model', 'reply "One", held open'],
  ]),
};
const PLACES = [{ check: 'turn.reply' }, { layer: 'acp' }, { target: 'agent' }, { view: 'checks' }, { summary: '' }];

test('nothing is wider than its room, from a phone to a desktop', async (context) => {
  const { page, visit } = await open(context, report, files);
  for (const place of PLACES) {
    await visit(place);
    await unfold(page);
    for (const width of [PHONE.viewport.width, 640, 900, 1100, 1245, DESKTOP.viewport.width]) {
      await page.setViewportSize({ width, height: 800 });
      const tooWide = await page.$$eval('html, .pane, .table, .timeline, .cited .what, .json, .scroller', (all) =>
        all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className),
      );
      expect(tooWide, `${JSON.stringify(place)} at ${width} px`).toEqual([]);
    }
  }
});

/** The texts whose contrast with what lies behind them is below the 4.5 of WCAG's level AA. It runs in the page. */
function faintTexts() {
  const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const luminance = (colors) => {
    for (const color of colors) {
      canvas.fillStyle = color;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  return [...document.querySelectorAll('header *, main *')]
    .filter((element) => element.checkVisibility() && [...element.childNodes].some((node) => node instanceof Text))
    .filter((element) => {
      const ratio = luminance([getComputedStyle(element).color]) / luminance(behind(element));
      return Math.max(ratio, 1 / ratio) < 4.5;
    })
    .map((element) => element.textContent);
}

test('all text has enough contrast, in both themes', async (context) => {
  const { page, visit } = await open(context, report, files);
  for (const place of PLACES) {
    await visit(place);
    await unfold(page);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      expect(await page.evaluate(faintTexts), colorScheme).toEqual([]);
    }
  }
});

const isDark = (page) =>
  page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]) < 60);
const switchTheme = (page) => page.getByRole('button', { name: 'Light / dark' }).click();

test("it follows the system's colours until the button overrides them, which survives a reload", async (context) => {
  const { page } = await open(context, sample, {}, { colorScheme: 'dark' });
  expect(await isDark(page)).toBe(true);
  await switchTheme(page);
  expect(await isDark(page)).toBe(false);
  await page.reload();
  expect(await isDark(page)).toBe(false);
});

test('where storage is refused, the page and the button still work', async (context) => {
  const { page } = await open(context, sample, {}, { colorScheme: 'light' });
  await page.addInitScript(() =>
    Object.defineProperty(window, 'localStorage', {
      get() {
        throw new DOMException('Access is denied.', 'SecurityError');
      },
    }),
  );
  await page.reload();
  await switchTheme(page);
  expect(await isDark(page)).toBe(true);
});
