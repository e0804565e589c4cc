// The columns of a load test's steps, for the terminal and for pages.
import { percent } from '../../base/phrases.ts';
import type { StepFigures, StepVerdict } from '../../record/generated/load.ts';
import { formatBytes, formatNumber, formatShare } from '../numbers.ts';

export interface StepColumn {
  heading: string;
  unit: string;
  /** Null if it is unknown. */
  text(step: StepFigures): string | null;
}

export const VERDICT_WORDS: Record<StepVerdict, string> = {
  met: 'met',
  missed: 'missed',
  saturated: 'saturated',
  lab_limited: 'lab limited',
  invalid: 'invalid',
};

type NumberKey = {
  [Key in keyof StepFigures]: StepFigures[Key] extends number | null ? Key : never;
}[keyof StepFigures];

function column(
  heading: string,
  unit: string,
  key: NumberKey,
  format: (value: number) => string = formatNumber,
): StepColumn {
  return { heading, unit, text: (step) => (step[key] === null ? null : step[key] === 0 ? '0' : format(step[key])) };
}

/** Rounded down, so that a share that misses its target never reads as meeting it. */
const shareText = (share: number, decimals: number): string =>
  share === 1 ? '100%' : percent(Math.floor(share * 10 ** (decimals + 2) + 1e-9) / 10 ** (decimals + 2), decimals);

export const loadText = ({ rate, concurrency }: StepFigures): string => String(rate ?? concurrency ?? 'trace');

export const THROUGHPUT_COLUMNS: StepColumn[] = [
  column('Requests', '', 'requests', String),
  column('Failed', '', 'failed', String),
  column('Served', 'req/s', 'requests_per_s'),
  column('Goodput', 'req/s', 'goodput_per_s'),
  column('Output', 'tokens/s', 'output_tokens_per_s'),
  {
    heading: 'Attainment',
    unit: '(bounds)',
    text: ({ attainment, attainment_interval: bounds }) =>
      attainment === null || !bounds
        ? null
        : `${shareText(attainment, 1)} (${Math.floor(bounds.low * 100)}-${Math.ceil(bounds.high * 100)})`,
  },
];

export const RESOURCE_COLUMNS: StepColumn[] = [
  column('Open', 'requests', 'mean_open_requests'),
  column('Prompt', 'tokens/s', 'prompt_tokens_per_s'),
  column('Cached', 'share', 'cached_share', formatShare),
  column('Queued', 'ms', 'server_queue_ms'),
  column('Memory', 'peak', 'peak_memory_bytes', formatBytes),
  column('GPU memory', 'peak', 'peak_gpu_memory_bytes', formatBytes),
  column('Power', 'W', 'mean_power_w'),
  column('Energy', 'J/token', 'energy_j_per_token'),
  { heading: 'Lab late', unit: 'p99, ms', text: ({ late_ms: { p99 } }) => (p99 === null ? null : p99.toFixed(1)) },
];
