// Reads a request trace in Mooncake's format.
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { readDataset } from '../workloads/dataset/read.ts';
import { type Row, refuserAt } from '../workloads/dataset/rows.ts';

export interface TraceRow {
  /** In ms. */
  timestamp: number;
  input_length: number;
  output_length: number;
  /** One for each block of the prompt. Rows that begin with the same ids share that prefix. */
  hash_ids: (number | string)[];
}

const KEYS = ['timestamp', 'input_length', 'output_length', 'hash_ids'];
const EXAMPLE = 'A row is such as {"timestamp": 0, "input_length": 900, "output_length": 40, "hash_ids": [0, 1]}.';
/** Other tools' traces have these for turns that wait on each other, or for prompts of their own. */
const UNSUPPORTED_KEYS = ['session_id', 'delay', 'text_input', 'messages'];

function rowOf({ place, cells }: Row, path: string, blockTokens: number): TraceRow {
  const refuse = refuserAt(path, place);
  const unsupported = UNSUPPORTED_KEYS.find((key) => cells.has(key));
  if (unsupported) throw refuse(`"${unsupported}" cannot be replayed`, `Keep only ${KEYS.join(', ')}.`);
  function numberAt(key: string, isValid: (value: number) => boolean, kind: string): number {
    const value = cells.get(key);
    if (typeof value === 'number' && isValid(value)) return value;
    throw refuse(value === undefined ? `${key} is missing` : `${key} must be ${kind}`, EXAMPLE);
  }
  const lengthAt = (key: string): number =>
    numberAt(
      key,
      (tokens) => Number.isInteger(tokens) && tokens >= 1 && tokens <= LIMITS.promptTokens,
      `a whole number from 1 to ${LIMITS.promptTokens}`,
    );
  const timestamp = numberAt('timestamp', (ms) => ms >= 0, 'a number of milliseconds, from 0 on');
  const [input, output] = [lengthAt('input_length'), lengthAt('output_length')];
  const ids = cells.get('hash_ids') ?? [];
  if (!Array.isArray(ids) || !ids.every((id) => Number.isSafeInteger(id) || typeof id === 'string'))
    throw refuse('hash_ids must be a list of texts, or of whole numbers below 2^53', EXAMPLE);
  // Taking small blocks for large ones would make prompts share far more than they did.
  if (ids.length > Math.ceil(input / blockTokens) + 1) {
    throw refuse(
      `${ids.length} hash_ids are too many for ${input} tokens in blocks of ${blockTokens}`,
      `Give the trace's own size of a block, such as --block-tokens ${2 ** Math.ceil(Math.log2(input / ids.length))}.`,
    );
  }
  return { timestamp, input_length: input, output_length: output, hash_ids: ids };
}

/** The rows in the order of their times, which count from the first. */
export async function readTrace(path: string, blockTokens: number): Promise<TraceRow[]> {
  if (/\.[ct]sv(\.gz)?$/i.test(path))
    throw new LabError('bad_workload', `${path} is a table, and a trace is JSONL.`, EXAMPLE);
  const rows = (await readDataset(path)).rows.map((row) => rowOf(row, path, blockTokens));
  rows.sort((a, b) => a.timestamp - b.timestamp);
  const first = rows[0]?.timestamp ?? 0;
  return rows.map((row) => ({ ...row, timestamp: row.timestamp - first }));
}
