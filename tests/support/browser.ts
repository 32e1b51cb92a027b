import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, expect } from 'vitest';
import { tool } from './tools.ts';

let launched;
afterAll(async () => (await launched)?.close());

/** Opens a file in Chromium, offline. The test fails on any error, dialog or request of the page's. */
export async function openPage(context, file, options = {}) {
  launched ??= chromium.launch({ executablePath: tool(context, 'chromium') });
  const page = await (await launched).newPage({ offline: true, viewport: { width: 1400, height: 850 }, ...options });
  page.setDefaultTimeout(120_000);
  const address = pathToFileURL(file).href;
  const incidents = [];
  page.on('pageerror', (error) => incidents.push(error.stack));
  page.on('console', (message) => incidents.push(message.text()));
  page.on('dialog', (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url().startsWith(address) || incidents.push(request.url()));
  context.onTestFinished(async () => {
    await page.close();
    expect(incidents).toEqual([]);
  });
  await page.goto(address);
  const pane = page.getByRole('region', { name: 'Evidence' });
  /** Follows a link to a place in the page, and waits until it is drawn. */
  const visit = (place) =>
    page.evaluate(
      (hash) =>
        new Promise((resolve) => {
          addEventListener('hashchange', () => resolve(null), { once: true });
          location.hash = hash;
        }),
      new URLSearchParams(place).toString(),
    );
  return { page, pane, visit };
}
