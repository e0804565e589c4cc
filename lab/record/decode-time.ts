import type { Extract, ExtractRequest } from './generated/extract.ts';

/**
 * A request's decode time as it was measured, for the n - 1 steps after the first token. From methodology 2 on, our
 * extract.json states the time of n tokens at that pace, since its format divides n by it.
 */
export function measuredDecodeMs(
  { methodology_version }: Pick<Extract, 'methodology_version'>,
  { decode_ms: ms, completion_tokens: tokens }: Pick<ExtractRequest, 'decode_ms' | 'completion_tokens'>,
): number | null {
  const isStretched = /aiglab\.(?!1$)\d+$/.test(methodology_version);
  return isStretched && ms !== null && tokens !== null && tokens > 1 ? (ms * (tokens - 1)) / tokens : ms;
}
