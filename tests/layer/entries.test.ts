import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPO } from '../support/run-canary.ts';

/** A released name has to keep working, so add one only with a need for it, and remove none. */
const PUBLIC = {
  'layer.ts': `Attempted CAUSES CauseKey Check CheckContext Entry Evidence EvidenceRef Exit Finding PreparedEnvironment Recorder
    RunContext RunResult Scenario ScenarioContext Target TargetEnvironment Verdict attempt causedBy defineLayer
    describeLayer fail fromFindings marker notApplicable notVerified observed pass pollUntil prepareEnvironment runCommand settlesWithin warn`,
  'acp.ts': `Agent BARE_CLIENT Exchange FULL_CLIENT Frame NoAnswer PermissionPolicy Session Step Task ToolIntent Turn
    answerOf firstTurn missingTool newTask sayTask toolTask`,
};

const read = (file) => readFileSync(join(REPO, file), 'utf8');

test.for(Object.entries(PUBLIC))('%s exports exactly its public values and types', ([file, names]) => {
  const source = read(file).replace(/^\/\/.*/gm, '');
  const exported = source.replace(/ from '.*';|\b(export|type)\b/g, '').match(/[\w*]+/g);
  expect(exported.sort()).toEqual(names.split(/\s+/));
});

test.for(Object.entries(PUBLIC))('the manual names each export of %s', ([, names]) => {
  const page = read('docs/writing-a-layer.md');
  expect(names.split(/\s+/).filter((name) => !new RegExp(`\`${name}[\`(]`).test(page))).toEqual([]);
});
