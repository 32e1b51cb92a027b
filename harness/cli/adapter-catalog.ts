import { fileURLToPath } from 'node:url';
import type { AdapterCatalog } from '../plan/load-adapter.ts';

export const ADAPTER_CATALOG: AdapterCatalog = {
  folder: fileURLToPath(new URL('../../adapters', import.meta.url)),
  fallback: 'generic',
};
