import { quotient } from '../../../analysis/statistics/describe.ts';
import type { JsonObject } from '../../../files/json-object.ts';
import type { ImportedResult } from '../../../record/generated/import.ts';
import { countOf, numberOf, statedIn } from '../fields.ts';
import { describeTest } from '../llama-bench/test.ts';
import { atConcurrency } from '../load/terms.ts';
import { flagIf, repetitionOf, resultOf } from '../result.ts';

/** The names in the JSONL of llama-batched-bench, and of llama-sweep-bench, which was made from it. */
const COUNTS = ['pp', 'tg', 'pl', 'n_kv'];
const MEASURES = ['t_pp', 'speed_pp', 't_tg', 'speed_tg', 't', 'speed'];

const CONTRADICTED = 'A rate is not its tokens over its time, so it is not used.';

/** Whether a phase's rate is `tokens` over its time, as far as both are known. Tables round the two. */
function fits(fields: JsonObject, phase: string, tokens: number | null): boolean {
  const [rate, seconds] = [numberOf(fields[`speed_${phase}`]), numberOf(fields[`t_${phase}`])];
  if (rate === null || seconds === null || tokens === null) return true;
  return Math.abs(rate * seconds - tokens) <= 0.01 * tokens + 0.005 * seconds + 0.0005 * rate;
}

function commonOf(fields: JsonObject, others: string[]): Partial<ImportedResult> {
  return {
    ...describeTest(fields, undefined, others),
    context: countOf(fields.n_kv_max),
    cache: 'cold',
    clock: 'runtime',
    stated: statedIn(Object.fromEntries([...COUNTS, ...MEASURES].map((key) => [key, fields[key]]))),
  };
}

/** A row of llama-sweep-bench is two tests, named as llama-bench names them. Each starts at the depth `n_kv`. */
export function resultsOfSweepRow(fields: JsonObject, others: string[] = []): ImportedResult[] {
  return ['pp', 'tg'].flatMap((phase) => {
    const [tokens, rate] = [countOf(fields[phase]), numberOf(fields[`speed_${phase}`])];
    if (rate === null) return [];
    const agrees = fits(fields, phase, tokens);
    const metric = phase === 'pp' ? 'prefill_tokens_per_s' : 'decode_tokens_per_s';
    return resultOf('llama-sweep-bench', {
      ...commonOf(fields, others),
      // The tool is ik_llama.cpp's, but people build it for llama.cpp too, to compare the two.
      runtime: null,
      case: `${phase}${tokens ?? ''}`,
      depth: countOf(fields.n_kv),
      prompt_tokens: phase === 'pp' ? tokens : 0,
      output_tokens: phase === 'tg' ? tokens : 0,
      concurrency: 1,
      repetitions: agrees ? [repetitionOf(0, { [metric]: rate })] : [],
      flags: flagIf(!agrees, 'impossible', CONTRADICTED),
    });
  });
}

/** A row of llama-batched-bench: `pl` sequences that read their prompts and then generate. Its rates are their totals. */
export function resultsOfBatchedRow(fields: JsonObject, others: string[] = []): ImportedResult[] {
  const [prompt = null, output = null, batch] = COUNTS.map((key) => countOf(fields[key]));
  const [prefill, decode] = [numberOf(fields.speed_pp), numberOf(fields.speed_tg)];
  if (!batch || (prefill ?? decode) === null) return [];
  const generated = output && output * batch;
  const hasOwnPrompts = fits(fields, 'pp', prompt && prompt * batch);
  const isShared = !hasOwnPrompts && fits(fields, 'pp', prompt);
  const agrees = (hasOwnPrompts || isShared) && fits(fields, 'tg', generated);
  const [prefillSeconds, decodeSeconds] = [numberOf(fields.t_pp), numberOf(fields.t_tg)];
  const seconds = prefillSeconds === null || decodeSeconds === null ? null : prefillSeconds + decodeSeconds;
  const values = {
    prefill_tokens_per_s: prompt !== 0 && (batch === 1 || isShared) ? prefill : null,
    // Each step gives every sequence one token, unless `-tgs` made them take turns.
    decode_tokens_per_s: output === 0 ? null : quotient(decode, countOf(fields.is_tg_separate) ? 1 : batch),
    aggregate_output_tokens_per_s: output === 0 ? null : quotient(generated, seconds),
  };
  const common = commonOf(fields, others);
  const result = resultOf('llama-batched-bench', {
    ...common,
    case: atConcurrency(`pp${prompt ?? ''} tg${output ?? ''}`, batch),
    prompt_tokens: prompt,
    output_tokens: output,
    concurrency: batch,
    settings: { ...common.settings, ...(isShared && { shared_prompt: '1' }) },
    repetitions: agrees ? [repetitionOf(0, values)] : [],
    flags: [
      ...flagIf(!agrees, 'impossible', CONTRADICTED),
      ...flagIf(
        prefill !== null && batch > 1 && !isShared,
        'no_rate',
        'The prompt rate of a batch is a total over its sequences, so it is kept only as stated.',
      ),
    ],
  });
  return [result];
}
