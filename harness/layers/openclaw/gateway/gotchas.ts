const GOTCHAS: [RegExp, string][] = [
  [
    /non-loopback Control UI|requires gateway\.controlUi\.allowedOrigins/i,
    'A gateway that is not bound to loopback wants gateway.controlUi.allowedOrigins. Use `--bind loopback`: the sidecar reaches it there.',
  ],
  [
    /Refusing to bind gateway/i,
    'With no auth, a gateway in a container starts only with `--bind loopback`. The sidecar reaches it there.',
  ],
  [
    /Node(\.js)?\b.{0,80}\b(is required|is unavailable)|requires Node/i,
    'The gateway needs a newer Node than the one on its PATH. Put one first on PATH, or test the image.',
  ],
  [
    /config(uration)? (is )?invalid|invalid config/i,
    "The gateway refuses its openclaw.json. Check the target's `openclaw.config` against this release.",
  ],
  [
    /No API key|authentication source|Agent failed before reply/i,
    "The gateway has no working key for its model. The scripted model needs none; for a live run, name the key in the target's `credentials`.",
  ],
  [
    /installed esbuild for another platform/i,
    'node_modules was installed on another platform. Backends run on this machine, never in the sidecar, so install it here.',
  ],
];

/** Advice for a well-known mistake that shows in this output. */
export function adviceForError(output: string): string | undefined {
  return GOTCHAS.find(([symptom]) => symptom.test(output))?.[1];
}
