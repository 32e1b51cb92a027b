// Writes schemas/ from the zod schemas. Usage: npx tsx scripts/write-schemas.ts
import { writeFileSync } from 'node:fs';
import { PUBLISHED_SCHEMAS } from './published-schemas.ts';

for (const [file, schema] of Object.entries(PUBLISHED_SCHEMAS)) {
  writeFileSync(new URL(`../schemas/${file}`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
}
