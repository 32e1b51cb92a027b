import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'pi',
  // OpenAB's pi image names openab-agent as its agent command, but installs only this one.
  command: ['pi-acp'],
  install: 'npm install --global pi-acp @earendil-works/pi-coding-agent',
  cli: 'pi',
  authPaths: ['.pi'],
  authCommand: 'pi /login',
});
