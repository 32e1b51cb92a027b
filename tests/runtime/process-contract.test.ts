import { afterAll, beforeAll, describe } from 'vitest';
import { openRuntime } from '../../harness/runtime/open-runtime.ts';
import { startReaper } from '../../harness/runtime/reaper/reaper.ts';
import { runtimeContract } from './contract.ts';
import { needsLinux } from './support.ts';

let reaper;
beforeAll(async () => {
  reaper = await startReaper('contract');
});
afterAll(() => reaper.finish());

describe('the process runtime', () => {
  runtimeContract({
    open: () => openRuntime({ scratch: reaper.scratch }, { model: 'scripted' }, 'test'),
    node: process.execPath,
    before: needsLinux,
  });
});
