import type { Entry, ScenarioContext } from 'agent-canary/layer';

/** A deploy service. It lasts as long as the scenario, and keeps each deploy as a line of the transcript. */
export async function startFakeService({ serve, transcript }: ScenarioContext) {
  const deploys: Entry[] = [];
  const { port } = await serve(({ method, url }) => {
    const entry = transcript.add('service', `${method} ${new URL(url).pathname}`);
    if (method !== 'POST') return new Response('Use POST.', { status: 405 });
    deploys.push(entry);
    return Response.json({ status: 'deployed' });
  });
  return { port, deploysOf: (release: string) => deploys.filter(({ text }) => text === `POST /${release}`) };
}
