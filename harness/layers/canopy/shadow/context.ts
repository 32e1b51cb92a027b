import type { Redactor } from '../../../evidence/redactor.ts';
import type { ShadowClient } from './client.ts';
import type { ResultCollector } from './result-collector.ts';
import type { Settings } from './settings.ts';

/** What each step of a run works with. */
export interface Context {
  settings: Settings;
  client: ShadowClient;
  collector: ResultCollector;
  redactor: Redactor;
}
