import type { SourceRows } from './row.ts';

export interface Duplicate {
  path: string;
  same_as: string;
}

/** Of two copies, the one to keep: one that a stranger can verify, and with the most detail. */
function worthOf({ source, rows }: SourceRows): number {
  const isSealed = source.verification?.bytes.status === 'passed';
  return (rows[0]?.conditions.cache ? 4 : 0) + (source.kind === 'run' ? 0 : 2) + (isSealed ? 1 : 0);
}

/** Gathers results, each once. */
export class Collection {
  readonly duplicates: Duplicate[] = [];
  readonly results = new Map<string, SourceRows>();
  readonly #firstWithMeasurements = new Map<string, string>();
  readonly #uses = new Map<string, number>();

  /** Whether it is new. The same measurements under another name are kept, and marked. */
  add(result: SourceRows, measurements: string): boolean {
    const { source, rows } = result;
    const { hardware, runtime, model, quantization } = rows[0] ?? {};
    // An import's id follows its file's bytes, which change when the file is saved again.
    const name = source.kind === 'import' ? null : source.id;
    const key = JSON.stringify([measurements, name, hardware, runtime, model, quantization]);
    const earlier = this.results.get(key);
    if (earlier) {
      const [kept, dropped] = worthOf(result) > worthOf(earlier) ? [result, earlier] : [earlier, result];
      this.duplicates.push({ path: dropped.source.path, same_as: kept.source.path });
      this.results.set(key, renamed(kept, earlier.source.id));
      return false;
    }
    const uses = (this.#uses.get(source.id) ?? 0) + 1;
    this.#uses.set(source.id, uses);
    const original = this.#firstWithMeasurements.get(measurements);
    if (original === undefined) this.#firstWithMeasurements.set(measurements, source.id);
    else for (const row of rows) row.cautions.push(`same measurements as ${original}`);
    this.results.set(key, uses === 1 ? result : renamed(result, `${source.id} (${uses})`));
    return true;
  }
}

function renamed({ source, rows, machine }: SourceRows, id: string): SourceRows {
  return { source: { ...source, id }, rows: rows.map((row) => ({ ...row, source: id })), machine };
}
