import { describeLayer } from '../../layer.ts';
import { interactive } from './layer.ts';
import { operations } from './operations.ts';
import { person } from './person.ts';
import { version } from './version.ts';

describeLayer(interactive, [version, operations, person]);
