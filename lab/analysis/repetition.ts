import type { Request, Series, Repetition as StoredRepetition } from '../record/generated/trial.ts';
import { quotient } from './statistics/describe.ts';

export interface Repetition extends StoredRepetition {
  /** Metrics, by id, that a source states without the observations behind them. */
  stated?: Record<string, number | null>;
}

export function measuredOf<T extends { phase: string }>(repetitions: readonly T[]): T[] {
  return repetitions.filter(({ phase }) => phase === 'measured');
}

/** Every metric asks for this, and `flatMap` takes several times as long as the loops. */
export function requestsOf({ outcomes }: Repetition): Request[] {
  const all: Request[] = [];
  for (const { requests } of outcomes) for (const request of requests) all.push(request);
  return all;
}

/** A failed request enters no rate. */
export function successfulRequestsOf(repetition: Repetition): Request[] {
  return requestsOf(repetition).filter(({ failure }) => failure === null);
}

export function failedRequestsOf(repetition: Repetition): Request[] {
  return requestsOf(repetition).filter(({ failure }) => failure !== null);
}

export function includedOf(repetitions: readonly Repetition[], excluded: ReadonlySet<number>): Repetition[] {
  return measuredOf(repetitions).filter(({ index }) => !excluded.has(index));
}

/** Pairs of seconds and a value. Some series have keys of their own in a record, and all others are in `series`. */
export function samplesOf({ samples }: Pick<Repetition, 'samples'>, name: string): number[][] {
  const { rss, phys_footprint, gpu_memory, power, series } = samples;
  const byName: Record<string, Pick<Series, 'samples'> | undefined> = {
    ...series,
    rss,
    phys_footprint,
    gpu_memory,
    power,
  };
  return byName[name]?.samples ?? [];
}

export function perSecond(count: number | null, milliseconds: number | null): number | null {
  return quotient(count, milliseconds === null ? null : milliseconds / 1000);
}

/** The first token comes out of the prefill, so n tokens take n - 1 decode steps, and one token has no rate. */
export function decodeSteps({ completion_tokens: tokens }: Request): number | null {
  return tokens === null || tokens < 2 ? null : tokens - 1;
}

export function runtimeDecodeRate(request: Request): number | null {
  return perSecond(decodeSteps(request), request.decode_ms);
}

/** An extract states its stream rate without the last token's time. */
export type StatedRequest = Request & { stream_rate?: number | null };

export function streamRate(request: StatedRequest): number | null {
  if (request.stream_rate !== undefined) return request.stream_rate;
  const { stream, ttft_ms: first, last_token_ms: last } = request;
  if (stream) return typeof stream === 'object' && decodeSteps(request) ? perSecond(stream.tokens, stream.ms) : null;
  // Methodology 1 recorded no span, and took every counted token to lie between the first chunk and the last.
  return perSecond(decodeSteps(request), first === null || last === null ? null : last - first);
}

export function decodeRate(request: Request): number | null {
  return request.decode_ms === null ? streamRate(request) : runtimeDecodeRate(request);
}

/** A template's preamble may be cached even for a prompt that is new. */
export const COLD_CACHED_SHARE = 0.5;

/** The few tokens that are left of a cached prompt time a decode step, not a prefill. */
const LEAST_UNCACHED_TOKENS = 16;

/** Where the runtime does not count cached tokens, only a prompt that it has never seen is known to be uncached. */
export function uncachedTokens({ prompt_tokens: all, prompt_cached_tokens: cached, cold }: Request): number | null {
  if (all === null || (cached === null && !cold)) return null;
  const uncached = all - (cached ?? 0);
  return uncached >= (cached ? LEAST_UNCACHED_TOKENS : 1) ? uncached : null;
}
