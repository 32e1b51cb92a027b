const KINDS: Record<number, { type: string; code: string }> = {
  401: { type: 'invalid_request_error', code: 'invalid_api_key' },
  404: { type: 'invalid_request_error', code: 'model_not_found' },
  429: { type: 'requests', code: 'rate_limit_exceeded' },
};

export function openaiError(status: number, message: string): unknown {
  const kind = KINDS[status] ?? { type: status >= 500 ? 'server_error' : 'invalid_request_error', code: null };
  return { error: { message, param: null, ...kind } };
}

export function contextError(param: string, message: string): Record<string, string> {
  return { message, type: 'invalid_request_error', param, code: 'context_length_exceeded' };
}
