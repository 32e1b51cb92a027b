import { describeLayer } from '../../layer.ts';
import { acpV2 } from './layer.ts';
import { resuming } from './resuming.ts';
import { schema } from './schema.ts';
import { stopping } from './stopping.ts';
import { tools } from './tools.ts';
import { turns } from './turns.ts';

describeLayer(acpV2, [turns, tools, stopping, resuming, schema]);
