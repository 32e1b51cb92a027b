import { resolve } from 'node:path';
import type { Command } from 'commander';
import { writeJobSummary } from '../../reports/job-summary.ts';
import { mergeReports } from '../../reports/merge/merge.ts';
import { readSources, type Source } from '../../reports/merge/sources.ts';
import { bringTranscripts } from '../../reports/merge/transcripts.ts';
import { withdrawMergedReport, withdrawReport } from '../../reports/merge/withdraw.ts';
import { replaceReport, writeReport } from '../../reports/output.ts';
import { oneLine } from '../../reports/render/plain-text.ts';
import { renderTerminal } from '../../reports/render/terminal.ts';
import { count } from '../../reports/wording.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import { requireLink } from '../config/report-link.ts';
import { outputFolder } from '../config/variables.ts';

export function define(command: Command): void {
  command
    .argument('<paths...>', 'report.json files, or folders to search for them')
    .option('--out <folder>', 'where to write the merged report (default: CANARY_OUT, or canary-report)')
    .option(
      '--expect <targets>',
      'the targets that must have a report, comma-separated, each as NAME or NAME@PLATFORM',
      (text: string, earlier: string[] = []) => [...earlier, ...text.split(/[\s,]+/).filter(Boolean)],
    )
    .exitOverride((error) => {
      if (error.exitCode !== 0) withdrawMergedReport(outOf(command.opts()), command.args, error.message);
      throw error;
    })
    .action(async (paths: string[], options: { out?: string; expect?: string[] }) => {
      const out = outOf(options);
      const { expect: expected = [] } = options;
      const read = async (): ReturnType<typeof readSources> => {
        requireLink(process.env);
        return readSources(paths, out);
      };
      const { sources, problems } = await read().catch((error: unknown) => {
        withdrawMergedReport(out, paths, messageOf(error));
        throw error;
      });
      if (sources.length === 0 && expected.length === 0) {
        const why = `There is nothing to merge. ${oneLine(problems.map(({ message }) => message).join(' '))}`;
        const aside = withdrawReport(out, why);
        throw new UsageError(aside ? `${why} The last run's report is now ${aside}.` : why);
      }

      // As in a run, the last report goes first, so that a merge which is killed leaves no old Pass.
      const unfinished = mergeReports([], [{ message: 'This merge did not finish.' }], []);
      replaceReport(out, { ...unfinished, status: 'unfinished' });
      const report = mergeReports(await withTranscripts(sources, out), problems, expected);
      writeReport(out, report);
      writeJobSummary(report, process.env);
      console.log(renderTerminal(report, { out, color: Boolean(process.stdout.hasColors?.()) }));
      if (!report.ok) process.exitCode = 1;
    });
}

function outOf({ out }: { out?: string }): string {
  return out ? resolve(out) : outputFolder(process.env, process.cwd());
}

async function withTranscripts(sources: Source[], out: string): Promise<Source[]> {
  const brought: Source[] = [];
  for (const [index, each] of sources.entries()) {
    const { source, missing } = await bringTranscripts(each, index + 1, out).catch((cause: unknown) => {
      const what = `Cannot copy the transcripts of ${each.name} to ${out}: ${messageOf(cause)}.`;
      throw new UsageError(`${oneLine(what)} Give --out a folder that you can write to.`);
    });
    if (missing) console.error(oneLine(`warning: ${each.name} lacks ${count(missing, 'transcript')} that it lists.`));
    brought.push(source);
  }
  return brought;
}
