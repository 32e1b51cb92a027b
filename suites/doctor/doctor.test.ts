import { describeLayer } from '../../harness/engine/describe-layer.ts';
import { fiveChecks } from './checks.ts';
import { doctor } from './layer.ts';

describeLayer(doctor, [fiveChecks]);
