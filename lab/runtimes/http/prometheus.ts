import { orNull } from '../../base/errors.ts';
import type { Client } from './client.ts';

/** Each sample's name, with a value for each set of labels. */
export type Metrics = Map<string, { value: string; labels?: Record<string, string> }[]>;

/** A server's /metrics. Empty if it has none, or if they cannot be read. */
export async function readPrometheus(client: Client): Promise<Metrics> {
  const text = (await client.probe('/metrics'))?.text ?? '';
  const { default: parse } = await import('parse-prometheus-text-format');
  // Told of a histogram, the parser loses its labelled sums. It also drops the last name unless a comment follows.
  const samples = text.split('\n').filter((line) => !/^#|_bucket\{/.test(line));
  const found: Metrics = new Map();
  for (const { name, metrics } of orNull(() => parse(`${samples.join('\n')}\n# HELP end .\n`)) ?? [])
    found.set(name, [...(found.get(name) ?? []), ...metrics]);
  return found;
}

/** Over all engines, models and other labels. */
export function metricTotal(metrics: Metrics, name: string): number | null {
  const total = metrics.get(name)?.reduce((sum, { value }) => sum + Number(value), 0);
  return total !== undefined && Number.isFinite(total) ? total : null;
}
