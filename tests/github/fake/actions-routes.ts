import type { FakeJob, FakeRepository, FakeRun, FakeWorkflow } from './fake-repository.ts';
import { failure, notFound, page, timestamp } from './rest-conventions.ts';
import { type Call, type Route, webUrl } from './route.ts';

/** A job's id is its run's, times this, plus its place in the run. */
const JOBS_PER_RUN = 1000;

export const ACTIONS_ROUTES: Route[] = [
  {
    method: 'get',
    path: '/actions/workflows/:workflow',
    answer(call): Response {
      const [file, workflow] = workflowOf(call) ?? [];
      if (!file || !workflow) return notFound();
      const id = workflowId(call.repository, file);
      return Response.json({ id, name: workflow.name, path: `.github/workflows/${file}`, state: 'active' });
    },
  },
  { method: 'get', path: '/actions/workflows/:workflow/runs', answer: listRuns },
  { method: 'post', path: '/actions/workflows/:workflow/dispatches', answer: dispatch },
  {
    method: 'get',
    path: '/actions/runs/:run',
    answer(call): Response {
      const run = runOf(call);
      return run ? Response.json(runJson(call, run)) : notFound();
    },
  },
  {
    method: 'get',
    path: '/actions/runs/:run/jobs',
    answer(call): Response {
      const run = runOf(call);
      if (!run) return notFound();
      const jobs = run.jobs.map((job, index) => ({
        id: run.id * JOBS_PER_RUN + index,
        run_id: run.id,
        name: job.name,
        status: 'completed',
        conclusion: job.conclusion ?? 'success',
        completed_at: timestamp(Date.parse(run.createdAt) + 1000 * (index + 1)),
      }));
      return page(call.request, jobs, 'jobs');
    },
  },
  {
    method: 'get',
    path: '/actions/jobs/:job/logs',
    answer({ request, params, user, repository }): Response {
      if (!user) return failure(403, 'Must have admin rights to Repository.');
      const job = jobOf(repository, Number(params.job));
      if (!job) return notFound();
      if (!job.log) return failure(410, 'Server Error');
      return new Response(null, {
        status: 302,
        headers: { location: new URL(`/logs/${params.job}`, request.url).href },
      });
    },
  },
];

/** What the redirect of a job's log leads to. */
export function downloadLog(repository: FakeRepository, jobId: number): Response {
  const lines = jobOf(repository, jobId)?.log ?? [];
  const time = new Date().toISOString().replace('Z', '0000Z');
  return new Response(`\uFEFF${lines.map((line) => `${time} ${line}\n`).join('')}`);
}

function listRuns(call: Call): Response {
  const { query, repository } = call;
  const [file] = workflowOf(call) ?? [];
  if (!file) return notFound();
  const allows = (name: string, ...values: (string | null)[]): boolean =>
    !query.has(name) || values.includes(query.get(name));
  const since = Date.parse(query.get('created')?.replace('>=', '') ?? '') || 0;
  const runs = repository.runs.filter(
    (run) =>
      run.workflow === file &&
      allows('head_sha', run.headSha) &&
      allows('event', run.event) &&
      allows('branch', run.branch) &&
      allows('actor', run.actor) &&
      allows('status', run.status, run.conclusion) &&
      Date.parse(run.createdAt) >= since,
  );
  return page(
    call.request,
    runs.toReversed().map((run) => runJson(call, run)),
    'workflow_runs',
  );
}

async function dispatch(call: Call): Promise<Response> {
  const { repository, user } = call;
  if (!user) return failure(401, 'Requires authentication');
  if (!user.canWrite) return failure(403, 'Must have admin rights to Repository.');
  const [file, workflow] = workflowOf(call) ?? [];
  if (!file || !workflow) return notFound();
  const body = (await call.request.json()) as {
    ref?: string;
    inputs?: Record<string, string>;
    return_run_details?: boolean;
  };
  const { ref, inputs = {} } = body;
  if ('return_run_details' in body && repository.runDetails === 'refused') {
    return failure(422, 'Invalid request.\n\n"return_run_details" is not a permitted key.');
  }
  const problem = ref === 'main' ? inputProblem(workflow, inputs) : `No ref found for: ${ref}`;
  if (problem) return failure(422, problem);

  const run = repository.addRun({
    workflow: file,
    actor: user.login ?? 'app[bot]',
    status: 'queued',
    conclusion: null,
  });
  workflow.onDispatch?.(run, inputs);
  if (!body.return_run_details || repository.runDetails !== 'given') return new Response(null, { status: 204 });
  const { url, html_url } = runJson(call, run);
  return Response.json({ workflow_run_id: run.id, run_url: url, html_url });
}

function inputProblem({ inputs: declared }: FakeWorkflow, inputs: Record<string, string>): string | undefined {
  if (!declared) return "Workflow does not have 'workflow_dispatch' trigger";
  const unexpected = Object.keys(inputs).filter((name) => !(name in declared));
  if (unexpected.length > 0) return `Unexpected inputs provided: ${JSON.stringify(unexpected)}`;
  for (const [name, { required, options }] of Object.entries(declared)) {
    const value = inputs[name];
    if (value === undefined && required) return `Required input '${name}' not provided`;
    if (value !== undefined && options && !options.includes(value)) {
      return `Provided value '${value}' for input '${name}' not in the list of allowed values`;
    }
  }
  return undefined;
}

function workflowId(repository: FakeRepository, file: string): number {
  return [...repository.workflows.keys()].indexOf(file) + 1;
}

/** A workflow is named by its file or its id. */
function workflowOf({ params, repository }: Call): [string, FakeWorkflow] | undefined {
  return [...repository.workflows].find(([file]) =>
    [file, String(workflowId(repository, file))].includes(params.workflow ?? ''),
  );
}

function runOf({ params, repository }: Call): FakeRun | undefined {
  return repository.runs.find((run) => run.id === Number(params.run));
}

function jobOf(repository: FakeRepository, id: number): FakeJob | undefined {
  return repository.runs.find((run) => run.id === Math.floor(id / JOBS_PER_RUN))?.jobs[id % JOBS_PER_RUN];
}

function runJson({ request, repository }: Call, run: FakeRun): Record<string, unknown> {
  const url = `${request.url.split('/actions/')[0]}/actions/runs/${run.id}`;
  const name = repository.workflows.get(run.workflow)?.name;
  return {
    id: run.id,
    name,
    display_title: name,
    path: `.github/workflows/${run.workflow}`,
    workflow_id: workflowId(repository, run.workflow),
    event: run.event,
    head_sha: run.headSha,
    head_branch: run.branch,
    actor: { login: run.actor },
    status: run.status,
    conclusion: run.conclusion,
    created_at: run.createdAt,
    url,
    jobs_url: `${url}/jobs`,
    html_url: webUrl(repository, `actions/runs/${run.id}`),
  };
}
