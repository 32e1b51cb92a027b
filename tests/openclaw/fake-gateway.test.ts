import { afterAll, beforeAll, describe } from 'vitest';
import { startScriptedModel } from '../../harness/fakes/model/scripted-model.ts';
import { startFakeGateway } from '../../openclaw.ts';
import { gatewayContract } from './contract.ts';

describe.for([3, 4] as const)('the fake gateway, on protocol %i', (protocol) => {
  const token = 'made-up-token';
  let model;
  let gateway;
  beforeAll(async () => {
    model = await startScriptedModel();
    gateway = await startFakeGateway({ token, protocol, modelUrl: `http://127.0.0.1:${model.port}/v1` });
  });
  afterAll(() => Promise.all([gateway.close(), model.close()]));

  gatewayContract(() => ({ url: gateway.url, token, model }));
});
