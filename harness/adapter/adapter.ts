// An adapter that `init` drafted in a clone of the first release imports this path.
export { type Adapter, defineAdapter } from '../config/adapter.ts';
