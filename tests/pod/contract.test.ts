import { runtimeContract } from '../runtime/contract.ts';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
let image;

runtimeContract({
  before: needsTestBed,
  node: 'node',
  async open() {
    // The contract expects an empty home, and an environment's has whatever the image's has.
    image ??= bed.build(`FROM ${CONTROL_IMAGE}\nRUN find /home/node -type f -delete`);
    return bed.startPod(await image);
  },
});
