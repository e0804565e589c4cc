import { LATENCIES } from '../../../analysis/latencies.ts';
import { perSecond } from '../../../analysis/repetition.ts';
import { PERCENTILES } from '../../../analysis/statistics/percentiles.ts';
import type { ImportedResult, ImportFormat } from '../../../record/generated/import.ts';
import { crashedResult, flagIf, repetitionOf, resultOf } from '../result.ts';
import { type Latency, percentileId } from './terms.ts';

/** One benchmark of a server, in the lab's words. */
export interface ServingBenchmark {
  completed: number | null;
  sent: number | null;
  /** A percentile over the completed requests, in milliseconds. */
  latency(name: Latency, percentile: number): number | null;
  requestsPerS: number | null;
  goodputPerS: number | null;
  outputTokensPerS: number | null;
}

/** A benchmark counts as one repetition, because its medians are over requests, as those of a repetition are. */
export function resultOfLoad(
  format: ImportFormat,
  test: ServingBenchmark,
  known: Partial<ImportedResult>,
): ImportedResult {
  const { completed, sent, latency } = test;
  if (!completed) {
    const message = completed === 0 || sent ? 'No request completed.' : 'Its count of requests cannot be read.';
    return crashedResult(format, message, { ...known, clock: 'client' });
  }
  // These tools write 0 for a time that they could not take, such as the TPOT of one-token answers.
  const percentiles = LATENCIES.flatMap(({ objective: name }) =>
    Object.values(PERCENTILES).map((at) => [percentileId(name, at), latency(name, at) || null]),
  );
  const values = {
    decode_tokens_per_s: perSecond(1, latency('tpot', 50)),
    ttft_ms: latency('ttft', 50) || null,
    aggregate_output_tokens_per_s: test.outputTokensPerS,
    completed_requests: completed,
    requests_per_s: test.requestsPerS,
    goodput_per_s: test.goodputPerS,
    ...Object.fromEntries(percentiles),
  };
  const main = {
    'first-token time': values.ttft_ms,
    'time per token': values.decode_tokens_per_s,
    'request rate': test.requestsPerS,
    'output rate': test.outputTokensPerS,
  };
  const absent = Object.entries(main).flatMap(([name, value]) => (value === null ? name : []));
  const isExplained = known.flags?.some(({ code }) => code === 'no_rate' || code === 'impossible');
  const lost = (sent ?? completed) - completed;
  return resultOf(format, {
    ...known,
    clock: 'client',
    repetitions: [repetitionOf(0, values)],
    flags: [
      ...flagIf(
        lost > 0,
        'failed_requests',
        `${lost} of ${sent} requests failed, and the figures describe only the rest.`,
      ),
      ...flagIf(lost < 0, 'impossible', 'More requests completed than were sent.'),
      ...flagIf(absent.length > 0 && !isExplained, 'no_rate', `It has no ${absent.join(' and no ')} that can be read.`),
      ...(known.flags ?? []),
    ],
  });
}
