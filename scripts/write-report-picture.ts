// Photographs the summary of report.html for the README. The page is drawn anew from the folder's report.json.
// Use the run of a real agent with a baseline, so that the picture has new causes and old ones.
// Usage, after scripts/install-tools: npx tsx scripts/write-report-picture.ts [FOLDER]

import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { readReport } from '../reports/read-report.ts';
import { renderHtml } from '../reports/render/html.ts';

const folder = process.argv[2] ?? 'canary-report';
const html = renderHtml(await readReport(join(folder, 'report.json')), folder);
const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
try {
  const page = await browser.newPage({ offline: true, viewport: { width: 1180, height: 2000 } });
  await page.setContent(html);
  const layers = await page.locator('.layers, .targets').boundingBox();
  if (!layers) throw new Error(`The report in ${folder} has no target to show.`);
  const clip = { x: 0, y: 0, width: 1180, height: layers.y + layers.height + 2 };
  await page.screenshot({ path: fileURLToPath(new URL('../docs/report.png', import.meta.url)), clip });
} finally {
  await browser.close();
}
