// The acp layer on the control agent, against an empty Vitest run. Usage: npx tsx bench/acp-suite.ts
import { canaryRun, emptyVitest, holdTo, medians } from './measure.ts';

const seconds = await medians({ 'empty Vitest run': emptyVitest(), 'acp on the control agent': canaryRun('acp') });
holdTo('The suite takes', seconds['acp on the control agent'] / seconds['empty Vitest run'], 4.5);
