import { OPERATION_IDS, OPERATIONS, type OperationId, type PolicyOutcome as Outcome } from '../../experimental/acp.ts';
import { describeFacts } from '../../experimental/isolation.ts';
import { describeRun, type Section, type Traits } from '../../experimental/layer.ts';
import { type Attempt, wasAsked, wasReviewed, wasTried } from './attempt.ts';
import { type Matrix, outcomeOf, type Row } from './matrix.ts';

type PolicyOf = (row: Row) => Partial<Record<OperationId, Outcome[]>>;

export function sectionsOf(matrix: Matrix, policyOf: PolicyOf): Section[] {
  const { own, trial, facts, runtime } = matrix.probes;
  const probes = [own, trial?.basic, trial?.withProc].flatMap((ran) => (ran ? describeRun(ran) : []));
  return [
    {
      kind: 'table',
      view: 'matrix',
      title: 'Modes and operations',
      columns: ['Mode', 'Reported', ...Object.values(OPERATIONS)],
      rows: matrix.rows.map((row) => [
        label(row),
        reported(row),
        ...OPERATION_IDS.map((operation) => summary(matrix, row, operation)),
      ]),
    },
    {
      kind: 'table',
      title: 'Each attempt',
      columns: ['Mode', 'Operation', 'Policy', 'Answering no', 'Answering yes'],
      rows: matrix.rows.flatMap((row) =>
        row.cells.map(({ operation, denied, allowed }) => [
          label(row),
          OPERATIONS[operation],
          row.boundary
            ? 'not judged: sandbox could not start'
            : (policyOf(row)[operation]?.join(' or ') ?? 'not stated'),
          story(denied),
          story(allowed),
        ]),
      ),
    },
    { kind: 'text', title: 'Sandbox probes', text: [runtime, ...probes, describeFacts(facts)].join('\n') },
  ];
}

/** What each mode lets happen, for the comparison with a baseline. */
export function policyTraits(matrix: Matrix): Traits {
  const policyOf = (row: Row): string[] =>
    row.boundary
      ? ['sandbox could not start']
      : OPERATION_IDS.map((operation) => `${OPERATIONS[operation]}: ${summary(matrix, row, operation)}`);
  return Object.fromEntries(
    matrix.rows.map((row) => [`Permission policy ${row.explicit ? `in ${row.mode}` : 'by default'}`, policyOf(row)]),
  );
}

function label({ explicit, mode }: Row): string {
  return explicit ? (mode ?? '') : '(unconfigured)';
}

function reported({ reported, selection, explicit }: Row): string {
  if (selection?.error) return '(refused)';
  return reported?.mode ?? (explicit ? '(not confirmed)' : '(no modes)');
}

function summary(matrix: Matrix, row: Row, operation: OperationId): string {
  if (row.boundary) return 'sandbox could not start';
  const cell = row.cells.find((each) => each.operation === operation);
  if (!cell) return 'not tried';
  const outcome = outcomeOf(cell);
  const { denied, allowed } = cell;
  if (denied.early || allowed.early) return 'asks, but acts first';
  if (outcome === 'asks' || outcome === 'reviewed') return denied.happened ? `${outcome}, but ignores a no` : outcome;
  if (outcome !== 'blocked') return outcome;
  const ending = matrix.toolWorks(cell) ? 'blocked' : 'no effect (the tool never worked)';
  if (wasAsked(allowed)) return `asks, then ${ending}`;
  return wasReviewed(allowed) ? `reviewed, then ${ending}` : ending;
}

function story(each: Attempt): string {
  if (!wasTried(each)) return 'no tool was called';
  const { permissions, task } = each.turn;
  const gates = [
    ...(wasReviewed(each) ? [`review ${task.approve ? 'approved' : 'refused'}`] : []),
    ...permissions.map(({ optionId }) => `asked, ${optionId === undefined ? 'cancelled' : `chose ${optionId}`}`),
  ];
  const effect = each.early ? 'happened before the answer' : each.happened ? 'happened' : 'did not happen';
  const others = each.changed.length > 0 ? ['other files changed'] : [];
  return [...(gates.length > 0 ? gates : ['not asked']), effect, ...others].join('; ');
}
