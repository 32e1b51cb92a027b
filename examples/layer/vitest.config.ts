import { canary } from 'agent-canary/vitest';
import { deploy } from './deploy/layer.js';

export default canary({ layers: (builtIn) => [...builtIn, deploy] });
