import { describeLayer } from '../../layer.ts';
import { denials } from './denials.ts';
import { enforcement } from './enforcement.ts';
import { isolation } from './layer.ts';
import { modeChoice } from './mode-choice.ts';
import { readiness } from './readiness.ts';

describeLayer(isolation, [readiness, modeChoice, enforcement, denials]);
