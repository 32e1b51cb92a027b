// Writes schemas/ from the zod schemas. Usage: npx tsx scripts/write-schemas.ts
import { writeFileSync } from 'node:fs';
import { recordJsonSchema } from '../harness/cli/rollout/record.ts';
import { packJsonSchema } from '../harness/layers/canopy/shadow/pack-schema.ts';
import { doctorJsonSchema } from '../harness/layers/doctor/report-schema.ts';
import { reportJsonSchema } from '../reports/schema.ts';

const SCHEMAS = {
  'canopy-pack': packJsonSchema(),
  doctor: doctorJsonSchema(),
  report: reportJsonSchema(),
  'rollout-record': recordJsonSchema(),
};

for (const [name, schema] of Object.entries(SCHEMAS)) {
  writeFileSync(new URL(`../schemas/${name}.schema.json`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
}
