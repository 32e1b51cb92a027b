import { at, listAt } from '../../experimental/layer.ts';
import { type BackendDriver, NAMES, type TaskPlan, type TaskRun } from '../../experimental/openclaw.ts';
import { marker, notVerified, type ScenarioContext } from '../../layer.ts';
import { stop } from './layer.ts';
import { backendHostFor } from './tasks.ts';

export type Agents = 'one-agent' | 'two-agents';

const QUESTION = 'What is the weather in Seoul right now?';
const FUNCTION = 'get_weather';

export async function backendDriverFor(context: ScenarioContext, agents: Agents): Promise<BackendDriver> {
  const backendHost = await backendHostFor(context, { feature: 'openai-compat' });
  if (agents === 'one-agent') return backendHost.driver(context);
  if (backendHost.gateway.hasSecondAgent) return backendHost.driver(context, { openaiCompatAgent: NAMES.secondAgent });
  throw stop(
    notVerified(`The attached gateway has no agent "${NAMES.secondAgent}".`, 'Add it, as docs/openclaw.md shows.'),
  );
}

/** Two turns of one caller: it offers a function, and then brings the function's result. */
export class Exchange {
  /** Each is only in what its name says, so finding it in a request shows that this part arrived. */
  readonly words = {
    system: marker('system'),
    function: marker('function'),
    parameter: marker('parameter'),
    result: marker('result'),
  };
  readonly call = { id: marker('call'), function: { name: FUNCTION, arguments: { city: 'Seoul' } } };
  readonly answer = `It is clear, and 7 degrees. ${marker('answer')}`;
  readonly #driver: BackendDriver;

  constructor(driver: BackendDriver) {
    this.#driver = driver;
  }

  ask(): Promise<TaskRun> {
    return this.#driver.run(this.#plan([], JSON.stringify({ tool_calls: [this.call] })));
  }

  bringResult(first: TaskRun): Promise<TaskRun> {
    const { id, function: called } = this.call;
    const history = [
      {
        role: 'assistant',
        tool_calls: [{ id, type: 'function', function: { ...called, arguments: JSON.stringify(called.arguments) } }],
      },
      {
        role: 'tool',
        tool_call_id: id,
        name: FUNCTION,
        content: JSON.stringify({ sky: 'clear', celsius: 7, station: this.words.result }),
      },
    ];
    return this.#driver.followUp(first, this.#plan(history, this.answer));
  }

  #plan(history: object[], say: string): TaskPlan {
    const system = `You are a helpful assistant. (${this.words.system})`;
    const parameters = {
      type: 'object',
      properties: { city: { type: 'string', description: `Its name. (${this.words.parameter})` } },
      required: ['city'],
    };
    const tools = [
      {
        type: 'function',
        function: { name: FUNCTION, description: `Gives a city's weather. (${this.words.function})`, parameters },
      },
    ];
    const messages = [{ role: 'system', content: system }, { role: 'user', content: QUESTION }, ...history];
    // The extension has had two forms, and a backend reads the one that it knows.
    const openaiCompat = {
      ...{ system, tools, tool_choice: 'auto', ...(history.length > 0 && { tool_call_history: history }) },
      chat_completions_request: { messages, tools, tool_choice: 'auto' },
    };
    return { prompt: QUESTION, steps: [{ say }], openaiCompat, toolless: true };
  }
}

/** The function calls that the caller received as data. */
export function callsIn(run: TaskRun): unknown[] {
  return run.data.flatMap((data) => listAt(data, 'tool_calls'));
}

export function callsTheFunction(run: TaskRun): boolean {
  return callsIn(run).some((call) => at(call, 'function', 'name') === FUNCTION);
}
