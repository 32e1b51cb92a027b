import type { Adapter } from '../../harness/config/adapter.ts';
import claude from '../claude.ts';
import codex from '../codex.ts';
import gemini from '../gemini.ts';
import opencode from '../opencode.ts';

/** What `--runtime all` means. They are listed so that the probe need not load every adapter to find them. */
export const ALL_RUNTIMES: Adapter[] = [codex, claude, gemini, opencode];
