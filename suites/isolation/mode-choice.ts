import { describeAnswer, EVERY_MODE, OPERATIONS } from '../../experimental/acp.ts';
import { notOffered, show } from '../../experimental/layer.ts';
import {
  CAUSES,
  type Finding,
  fromFindings,
  notApplicable,
  observed,
  pass,
  type RunContext,
  warn,
} from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { differences, type Matrix, nameOf, outcomeOf, type Row } from './matrix.ts';
import { boundaryNote, misreported, obstacle, proofOf, statedCells, stuckRows, twinOfDefault } from './reading.ts';
import { survey } from './survey.ts';

/** An adapter lists the modes of many versions and users. The config is about this target, so each must exist. */
function missingModes({ target }: RunContext, { explicit, unconfigured }: Matrix): Finding[] {
  const { mode, policy = {} } = target.isolation;
  const offered = explicit.map((row) => row.mode);
  const named = [mode, ...Object.keys(policy)].filter((each) => each !== undefined && each !== EVERY_MODE);
  return named
    .filter((each) => !offered.includes(each))
    .map((each) => ({
      text: `The config names the mode ${show(each)}, but the session offers ${show(offered)}.`,
      proof: [unconfigured.opened.response.entry],
    }));
}

function failedSelection(row: Row): Finding[] {
  const { selection, reported } = row;
  if (selection?.error) {
    const text = `Selecting ${nameOf(row)} gave ${describeAnswer(selection)}.`;
    return [{ text, proof: [selection.response.entry], cause: CAUSES.modeRefused }];
  }
  if (!misreported(row)) return [];
  const text = `After ${nameOf(row)} was selected, the session reported ${show(reported?.mode)}.`;
  return [{ text, proof: [selection?.request.entry, reported?.frame.entry] }];
}

export const modeChoice = defineTopic({
  scenarios: [],
  checks: {
    'mode.default': async (context) => {
      const matrix = await context.observation(survey, 'matrix');
      const { unconfigured } = matrix;
      const { mode } = unconfigured;
      const opened = unconfigured.opened.response.entry;
      const expected = context.target.isolation.defaultMode ?? context.adapter.isolation?.defaultMode;
      const twin = twinOfDefault(matrix);
      const findings = (twin ? differences(unconfigured, twin) : []).map(
        ([cell, chosen]): Finding => ({
          text: `An unconfigured session reports the mode ${show(mode)}, but its ${OPERATIONS[cell.operation]} is "${outcomeOf(cell)}", and "${outcomeOf(chosen)}" once that mode is selected.`,
          proof: [opened, ...proofOf(cell.allowed)],
          // A live model, or a live reviewer, may decide the same thing differently twice.
          minor: context.target.model === 'live',
        }),
      );
      if (expected !== undefined && expected !== mode) {
        const text = `An unconfigured session is in the mode ${show(mode)} instead of ${show(expected)}.`;
        findings.unshift({ text, proof: [opened] });
      }
      if (findings.length > 0)
        return fromFindings(findings, 'Look at where the image or the agent sets its first mode.');
      if (matrix.explicit.length === 0) return notOffered('The agent advertises no modes.');
      if (twin && twin.cells.length === unconfigured.cells.length) {
        return pass(`It is in the mode ${show(mode)}, and acts as that mode does when selected.`, opened);
      }
      const why = unconfigured.boundary
        ? 'needs a sandbox that cannot start here, and the deployment selects another'
        : 'is not one that can be selected';
      return obstacle(context, matrix) ?? notApplicable(`Its mode ${show(mode)} ${why}.`);
    },

    'mode.override': async (context) => {
      const matrix = await context.observation(survey, 'matrix');
      const { unconfigured, explicit } = matrix;
      const stuck = stuckRows(context, matrix).map((row): Finding => {
        const broken = statedCells(context, matrix, [row]).find(({ verdict }) => verdict === 'broken');
        return {
          text: `With ${nameOf(row)} selected, every operation still went as in ${nameOf(unconfigured)}.`,
          proof: [row.selection?.response.entry, ...(broken ? proofOf(broken.cell.allowed) : [])],
        };
      });
      const [missing, unselected] = [missingModes(context, matrix), matrix.started.flatMap(failedSelection)];
      const findings = [...missing, ...unselected, ...stuck];
      const advice = [
        missing.length > 0 && "Correct the mode's id in the target's `isolation`, or bring the mode back.",
        unselected.length > 0 && 'Accept each mode that is advertised, and report it as the current one.',
        stuck.length > 0 && "Let a session's selected mode win over the image's environment and config files.",
      ];
      if (findings.length > 0) {
        return fromFindings(findings, advice.filter(Boolean).join(' '));
      }

      const others = explicit.filter(({ mode }) => mode !== unconfigured.mode);
      if (others.length === 0) return notOffered('The agent advertises no mode besides its default.');
      const blocked = obstacle(context, matrix);
      if (blocked) return blocked;
      // A mode that runs into its sandbox, where the default does not, has taken effect too. So has the reverse.
      const changed = others.filter(
        (row) => Boolean(row.boundary) !== Boolean(unconfigured.boundary) || differences(row, unconfigured).length > 0,
      );
      const answers = others.map(({ selection }) => selection?.response.entry);
      if (changed.length === 0) {
        const text = 'Every mode went like the unconfigured session, so nothing shows that a choice takes effect.';
        return warn(text, "If the modes should differ, say how in the target's `isolation.policy`.", ...answers);
      }
      return pass(
        `Each mode could be selected, and ${changed.length} of ${others.length} went differently from the default.${boundaryNote(matrix)}`,
        observed('differ from the default', show(changed.map(({ mode }) => mode))),
        ...answers,
      );
    },
  },
});
