import { randomUUID } from 'node:crypto';
import { http } from 'msw/core/http';
import { type Served, serve } from '../serve.ts';

/** OpenAI's `/audio/transcriptions`. It knows a recording only by its exact bytes. */
export class FakeSpeech {
  readonly key: string = `made-up-${randomUUID()}`;
  /** Why it refused each request that it refused. */
  readonly refusals: string[] = [];
  readonly #recordings: { audio: Buffer; text: string }[] = [];
  #served!: Served;

  static async start(): Promise<FakeSpeech> {
    const speech = new FakeSpeech();
    speech.#served = await serve([http.post('*/audio/transcriptions', ({ request }) => speech.#transcribe(request))]);
    return speech;
  }

  get port(): number {
    return this.#served.port;
  }

  /** Gives the bytes of a new recording that says the text. Only their beginning is that of an Ogg file. */
  record(text: string): Buffer {
    const audio = Buffer.concat([Buffer.from('OggS\0\x02\xff\xfe\r\n', 'latin1'), Buffer.from(randomUUID())]);
    this.#recordings.push({ audio, text });
    return audio;
  }

  close(): Promise<void> {
    return this.#served.close();
  }

  async #transcribe(request: Request): Promise<Response> {
    if (request.headers.get('authorization') !== `Bearer ${this.key}`) return this.#refuse(401, 'The key is wrong.');
    const form = await request.formData().catch(() => undefined);
    const file = form?.get('file');
    if (!(file instanceof Blob) || !form?.get('model')) return this.#refuse(400, 'The form lacks `file` or `model`.');
    const bytes = Buffer.from(await file.arrayBuffer());
    const known = this.#recordings.find(({ audio }) => audio.equals(bytes));
    if (!known) return this.#refuse(400, 'The file is not a recording that was sent.');
    return form.get('response_format') === 'text' ? new Response(known.text) : Response.json({ text: known.text });
  }

  #refuse(status: number, message: string): Response {
    this.refusals.push(message);
    return Response.json({ error: { message, type: 'invalid_request_error' } }, { status });
  }
}
