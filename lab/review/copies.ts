import { sha256 } from '../files/sha256.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { LoadTest } from '../record/generated/load.ts';
import { fingerprintOf } from '../verify/arithmetic/completeness.ts';

/** What a copy of a result would share with it, in a few hundred bytes. */
export interface Marks {
  timings: string[];
  names: string[];
}

export function marksOf({ source_seal_digest, run_id, repetitions }: Extract): Marks {
  return {
    timings: repetitions.flatMap((own) => fingerprintOf(own) ?? []).map((times) => sha256(times).slice(0, 24)),
    names: [`seal ${source_seal_digest}`, `id ${run_id}`],
  };
}

export function marksOfLoadTest({ record: { source_seal_digest, run_id, steps } }: LoadTest): Marks {
  const timings = steps
    .filter(({ requests }) => requests.length > 0)
    .map(({ requests }) => requests.map(({ ttft_ms, e2e_ms }) => `${e2e_ms} ${ttft_ms}`).sort());
  return {
    timings: timings.map((times) => sha256(String(times)).slice(0, 24)),
    names: [`seal ${source_seal_digest}`, `id ${run_id}`],
  };
}

/** Remembers the results that it is shown, and says which earlier one each repeats. */
export function copyFinder(): (marks: Marks, path: string) => string | undefined {
  const owners = new Map<string, string>();
  return ({ timings, names }, path) => {
    const ownerOf = (keys: string[]): string | undefined => keys.map((key) => owners.get(key)).find(Boolean);
    const [measurer, namesake] = [ownerOf(timings), ownerOf(names)];
    for (const key of [...timings, ...names]) if (!owners.has(key)) owners.set(key, path);
    if (measurer) return `it holds a copy of the measurements of ${measurer}`;
    return namesake && `it has the run_id or the source_seal_digest of ${namesake}`;
  };
}
