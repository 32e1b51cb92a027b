import type { Layer } from '../index.ts';
import { acp } from './acp/layer.ts';
import { acpV2 } from './acp-v2/layer.ts';
import { canopy } from './canopy/layer.ts';
import { discord } from './discord/layer.ts';
import { doctor } from './doctor/layer.ts';
import { image } from './image/layer.ts';
import { interactive } from './interactive/layer.ts';
import { isolation } from './isolation/layer.ts';
import { openclaw } from './openclaw/layer.ts';
import { rollback } from './rollback/layer.ts';

/** The built-in layers, in the order of the report's rows. */
export const LAYERS: Layer[] = [image, acp, isolation, interactive, discord, rollback, openclaw, canopy, doctor, acpV2];
