import { expect, test } from 'vitest';
import { pickModel } from '../../harness/acp/model-pick.ts';

test.for([
  [['auto-3', 'auto-2.5', 'pro-2.5'], 'pro-2.5'],
  [['large', 'default', 'router/auto', 'autopilot'], 'autopilot'],
  [['large', 'auto'], 'large'],
])('of the models %j, where the first is the default, %s is selected', ([values, select]) => {
  const session = { models: { values, current: values[0] } };
  expect(pickModel({ target: {}, adapter: {} }, session)).toEqual({ select });
});
