import type { Ground } from '../../index.ts';
import { doctorGuide } from '../sources.ts';

const FIVE_LAYERS = doctorGuide('Five layers, one result');

export const grounds = {
  'doctor.discovery': FIVE_LAYERS,
  'doctor.launch': FIVE_LAYERS,
  'doctor.task': FIVE_LAYERS,
  'doctor.evidence': FIVE_LAYERS,
  'doctor.cleanup': FIVE_LAYERS,
} satisfies Record<string, Ground>;
