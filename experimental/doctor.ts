// The doctor, for a layer's scenarios.

export { type DoctorResult, examine } from '../harness/layers/doctor/examine.ts';
export type { RuntimeReport } from '../harness/layers/doctor/report-schema.ts';
export { targetDoctorEnvironment } from '../harness/layers/doctor/target-environment.ts';
