import { z } from 'zod';
import { recordSchema } from '../harness/cli/rollout/record.ts';
import { packSchema } from '../harness/layers/canopy/shadow/pack-schema.ts';
import { doctorSchema } from '../harness/layers/doctor/report-schema.ts';
import { reportSchema } from '../reports/schema.ts';

const SOURCES = {
  'canopy-pack': packSchema,
  doctor: doctorSchema,
  report: reportSchema,
  'rollout-record': recordSchema,
};

/** What schemas/ holds, by file name. Unknown fields are allowed, since adding one does not change a format's version. */
export const PUBLISHED_SCHEMAS = Object.fromEntries(
  Object.entries(SOURCES).map(([name, schema]) => [`${name}.schema.json`, z.toJSONSchema(schema, { io: 'input' })]),
);
