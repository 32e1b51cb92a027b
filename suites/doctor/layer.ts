import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const doctor = defineLayer({
  id: 'doctor',
  title: 'Doctor',
  file: fileURLToPath(new URL('doctor.test.ts', import.meta.url)),
  speaks: 'any',
  wantedBy: (target) => Boolean(target.doctor ?? target.speaks?.includes('doctor')),
  grounds,
  checks: {
    'doctor.discovery': "The agent's own CLI is found.",
    'doctor.launch': 'Its `--version` exits 0, and the version is supported.',
    'doctor.task': 'Given one task with no terminal, it exits 0 within the time limit.',
    'doctor.evidence': "The file that was asked for holds this run's random token, and nothing else was written.",
    'doctor.cleanup': 'No file or process of the run survives its cleanup.',
  },
});

export const { defineScenario, defineTopic, blockedBy } = doctor;
