import { describeLayer } from '../../layer.ts';
import { fiveChecks } from './checks.ts';
import { doctor } from './layer.ts';

describeLayer(doctor, [fiveChecks]);
