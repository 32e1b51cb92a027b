import { expect, test } from 'vitest';
import { everything, FILE, jsonl, open, unfold } from './pages.ts';

test('hostile text stays text in every view, even with no content security policy', async (context) => {
  const markup =
    '</script></title><!--<script>alert(1)</script>"\'><img src=x onerror=alert(2)><a href=javascript:alert(3)>$& &lt;';
  const text = `${markup}\u202e\x1b[2J\0\u2028${'W'.repeat(400)}`;
  const odd = [
    { method: text, params: { update: { sessionUpdate: text, content: { text } } } },
    { id: {}, error: text },
  ];
  const frames = [...odd.map((frame) => JSON.stringify(frame)), 'null', `${'['.repeat(9000)}${']'.repeat(9000)}`];
  const entries = [...frames.map((frame) => ['agent stdout', frame]), [text, text], ['screen', text]];
  const files = { [FILE]: `${jsonl(entries)}\n{"half` };
  const { page, visit } = await open(context, everything(text), files, { bypassCSP: true });
  const target = { target: text };
  const places = [
    { ...target, layer: 'acp', check: text },
    { ...target, layer: 'acp' },
    { ...target, change: 'session' },
  ];
  for (const place of [...places, target, { ...target, filter: text }, { summary: '' }]) {
    await visit(place);
    await unfold(page);
    const shown = await page.textContent('.pane');
    expect(shown).not.toContain('This report has no');
    expect(shown).toContain(`${markup}\\u202e\\u001b[2J\\u0000`);
    expect(await page.locator('img, a:not([href^="#"]), script:not([type])').count()).toBe(0);
    expect(await page.innerText('body')).not.toMatch(/[\u202e\u2028]/);
    expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  }
});
