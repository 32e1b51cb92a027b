import { type StockStart, watchStockStart } from '../../experimental/image.ts';
import { describeExit, joinWords } from '../../experimental/layer.ts';
import { type Entry, fail, notApplicable, notVerified, pass } from '../../layer.ts';
import { contents } from './contents.ts';
import { blockedBy, defineScenario, defineTopic, stop } from './layer.ts';
import { metadata } from './metadata.ts';
import { missingPrograms } from './programs.ts';
import { NAME_THE_SIGN, startedUnconfigured } from './unconfigured-start.ts';

/** How the usual argument parsers refuse a command line. */
const REFUSED =
  /^.*(?:(?:unrecognized|unknown|unexpected|invalid|illegal|bad|no such) (?:sub)?(?:command|option|argument|flag|choice)|flag provided but not defined|wasn't expected|a value is required for|^usage:).*$/im;
/** How a loader or an interpreter says that a program cannot start at all. */
const CANNOT_LOAD =
  /^.*(?:error while loading shared libraries|version .GLIBC\S+ not found|cannot find module|no module named|syntax ?error).*$/im;

const stockStart = defineScenario<{ start: StockStart & { entry: Entry } }>(
  'stock-start',
  'image.stock-start',
  async (context, record) => {
    const image = await context.observation(metadata, 'image');
    const command = [...image.config.entrypoint, ...image.config.cmd];
    if (command.length === 0) throw stop(notApplicable('The image has no ENTRYPOINT and no CMD.'));
    // This also stops here for an image that the engine cannot run, which is not the fault of its command.
    const { entrypoint } = await context.observation(contents, 'programs');
    if (missingPrograms(entrypoint, '').some(({ minor }) => !minor)) throw stop(blockedBy('image.entrypoint'));

    const { target } = context;
    const start = await watchStockStart(context.plan, image, {
      security: target.image?.security,
      limitMs: target.timeouts.startup,
    });
    const ending = start.exit ? describeExit(start.exit) : 'still running';
    record('start', {
      ...start,
      entry: context.transcript.add('stock start', `${joinWords(command)} (${ending}): ${start.output}`),
    });
  },
);

export const start = defineTopic({
  scenarios: [stockStart],
  checks: {
    'image.stock-start': async ({ observation, target }) => {
      const { exit, idle, output, entry } = await observation(stockStart, 'start');
      const accepted = startedUnconfigured(target, output);
      if (accepted) return pass('It accepted its command line, and got as far as it can with no config.', entry);
      if (idle) return pass('It started, and settled down to wait.', entry);

      if (!exit) return notVerified('It was still busy at the start-up limit.', NAME_THE_SIGN, entry);
      const complaint = (REFUSED.exec(output) ?? CANNOT_LOAD.exec(output))?.[0].trim().slice(0, 200);
      const crashed = exit.code === 126 || exit.code === 127 || /SEGV|ILL|ABRT|BUS/.test(exit.signal ?? '');
      if (crashed || (complaint && exit.code !== 0)) {
        const text = `Started with no arguments, it ${describeExit(exit)}${complaint ? `: ${complaint}` : '.'}`;
        const advice = REFUSED.test(output)
          ? "Bring the Dockerfile's ENTRYPOINT and CMD in line with the program."
          : 'Check that the program, and each library or module that it loads, is in the image and built for its platform.';
        return fail(text, advice, entry);
      }
      if (exit.code === 0 && accepted === undefined && !complaint)
        return pass('It ran to its end, with stdin closed.', entry);
      return notVerified(
        `It ${describeExit(exit)}, and its output does not show whether it accepted its command line.`,
        NAME_THE_SIGN,
        entry,
      );
    },
  },
});
