import fs from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { expect } from 'vitest';
import { examine } from '../../harness/layers/doctor/examine.ts';
import { Machine } from '../../harness/layers/doctor/machine.ts';
import { doctorReport } from '../../harness/layers/doctor/report.ts';
import { doctorSchema } from '../../harness/layers/doctor/report-schema.ts';
import { makeFolder, REPO } from '../support/run-canary.ts';

export const PUBLISHED = JSON.parse(fs.readFileSync(join(REPO, 'schemas/doctor.schema.json'), 'utf8'));

export function expectValid(report) {
  expect(new Validator(PUBLISHED, '2020-12').validate(report).errors).toEqual([]);
  // The schema lets unknown fields through, but a report that is safe to share has none.
  expect(doctorSchema.parse(report)).toEqual(report);
}

/** Examines one runtime in this process, for a user with an empty home, and holds the report to the published schema. */
export async function examineHere(adapter, { simulate, env = {}, mode = 'live', ...order } = {}) {
  const notices = [];
  const root = makeFolder();
  const machine = new Machine({
    root,
    env: { PATH: process.env.PATH, HOME: root, ...env },
    notify: (notice) => notices.push(notice),
  });
  try {
    const examined = await examine(machine.doctorEnv(adapter, simulate), { mode, ...order });
    const shared = doctorReport(mode, [examined.report], 0);
    expectValid(shared);
    const marks = Object.values(examined.report.checks).map((state) => ({ PASS: 'P', FAIL: 'F' })[state] ?? '-');
    const codes = examined.report.findings.map(({ code }) => code);
    return { ...examined, shared, notices, codes, marks: marks.join('') };
  } finally {
    await machine.close();
  }
}

/** An adapter for a CLI that is a shell script. `write` writes the file that the prompt asks for. */
export function scriptRuntime(task, { version = 'echo 1.2.3', doctor = {}, ...adapter } = {}) {
  const script = `#!/bin/sh
if [ "$1" = --version ]; then ${version}; exit; fi
prompt=$1
write() { mkdir -p .runtime-canary; echo "$prompt" | grep -o '{.*}' > .runtime-canary/canary.json; }

${task}`;
  const command = [join(makeFolder({ 'my agent/cli': script }), 'my agent/cli')];
  return {
    name: 'mine',
    ...adapter,
    doctor: { displayName: 'Mine', command, task: ({ prompt }) => ({ args: [prompt] }), ...doctor },
  };
}

/** A zombie is dead, though a container's init may never collect it. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
