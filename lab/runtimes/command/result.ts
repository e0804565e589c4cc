import { messageOf } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { MetricReader } from '../../interop/engine-output/declared-metrics.ts';
import { excessOf } from '../../interop/engine-output/excess.ts';
import { readGeneratedIds, readRecords, withoutRecords } from '../../interop/engine-output/records.ts';
import { RequestFailure, type Usage } from '../runtime.ts';
import { readLlamaBench } from './llama-bench.ts';
import type { Ended } from './process.ts';

export interface CommandOutput {
  usage: Usage;
  ids: number[];
  text: string;
}

const NO_RECORD =
  'The command printed no result. Have it print a line such as "MY_RESULT decode_tokens=31 decode_ms=908.3" or llama-bench\'s JSON, or match every pattern under `metrics` in an experiment file.';

/** Reads a finished process's output. Throws a `RequestFailure` if the process failed or printed no result. */
export function readResult(
  { stdout, stderr, exitCode, failure, wallMs }: Ended,
  reader: MetricReader,
  declared: readonly string[] = [],
): CommandOutput {
  const facts = { exit_code: exitCode, startup_ms: null, rates_agree: null };
  const fail = (category: 'process_failed' | 'no_result', message: string): RequestFailure =>
    new RequestFailure(category, message, { usage: { process: facts } });
  if (failure) {
    const lastWords = (stderr.trim() || stdout.trim()).slice(-300).split('\n').slice(-2).join(' ');
    throw fail('process_failed', `The command ${failure}${lastWords ? `: ${lastWords}` : '.'}`);
  }

  const output = `${stderr}\n${stdout}`;
  const excess = excessOf(output);
  if (excess) throw fail('no_result', `The command printed ${excess}.`);
  const ids = readGeneratedIds(output);
  if (!ids) throw fail('no_result', `The command printed over ${LIMITS.tokenIds} token ids.`);
  const report = readRecords(output) ?? readLlamaBench(stdout);
  let custom: Record<string, number>;
  try {
    custom = reader.read(output);
  } catch (error) {
    throw fail('no_result', `A metric's pattern did not finish: ${messageOf(error)}`);
  }
  const hasCustom = Object.keys(custom).length > 0;
  // An engine with an output of its own needs no record, if it gave every metric that its user declared.
  const gaveAllDeclared = declared.length > 0 && declared.every((id) => id in custom);
  if (!report && !gaveAllDeclared) throw fail('no_result', NO_RECORD);

  const { prompt_eval_ms: prefill = null, decode_ms: decode = null } = report?.usage ?? {};
  const rest = report?.isOneRequest && prefill !== null && decode !== null ? wallMs - prefill - decode : -1;
  return {
    usage: {
      ...report?.usage,
      process: { ...facts, startup_ms: rest < 0 ? null : rest, rates_agree: report?.ratesAgree ?? null },
      ...(hasCustom && { custom }),
    },
    ids,
    text: report?.isOneRequest === false ? '' : withoutRecords(stdout),
  };
}
