import { describeLayer } from '../../layer.ts';
import { access } from './access.ts';
import { expectations } from './expectations.ts';
import { identity } from './identity.ts';
import { image } from './layer.ts';
import { login } from './login.ts';
import { programs } from './programs.ts';
import { start } from './start.ts';
import { versions } from './versions.ts';

describeLayer(image, [identity, versions, programs, start, access, login, expectations]);
