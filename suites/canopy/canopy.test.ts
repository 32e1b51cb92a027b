import { describeLayer } from '../../layer.ts';
import { canopy } from './layer.ts';
import { runtime } from './runtime.ts';
import { shadow } from './shadow.ts';

describeLayer(canopy, [shadow, runtime]);
