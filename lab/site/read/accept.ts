// What only all results together can show: which of them repeat another.
import { count } from '../../base/phrases.ts';
import type { Duplicate } from '../../report/compare/collection.ts';
import { copyFinder } from '../../review/copies.ts';
import type { LeftOut, Result } from '../result.ts';

export interface Accepted {
  results: Result[];
  leftOut: LeftOut[];
  duplicates: Duplicate[];
}

/** A folder, its archive and its bare extract.json are one result. */
function identityOf({ id, marks, rows: [row] }: Result): string {
  return marks ? JSON.stringify([marks, row?.hardware, row?.runtime, row?.model, row?.quantization]) : id;
}

const worthOf = ({ isDetailed, key }: Result): number => (isDetailed ? 2 : 0) + (key ? 1 : 0);

function withoutDuplicates(results: readonly Result[]): Pick<Accepted, 'results' | 'duplicates'> {
  const kept = new Map<string, Result>();
  const duplicates: Duplicate[] = [];
  for (const result of results) {
    const identity = identityOf(result);
    const earlier = kept.get(identity);
    const [better, other] = earlier && worthOf(earlier) >= worthOf(result) ? [earlier, result] : [result, earlier];
    kept.set(identity, better);
    if (other) duplicates.push({ path: other.path, same_as: better.path });
  }
  return { results: [...kept.values()], duplicates };
}

/** An experiment says nothing once its runs are gone, and its verdicts need all of them. */
function withTheirRuns(results: readonly Result[], leftOut: LeftOut[]): Result[] {
  const shown = new Map<string | undefined, number>();
  for (const { experiment } of results) shown.set(experiment, (shown.get(experiment) ?? 0) + 1);
  return results.flatMap((result) => {
    const { id, path, runs } = result;
    const own = shown.get(id) ?? 0;
    if (runs === undefined || (own === runs && own > 0)) return result;
    const warnings = [`${count(runs - own, 'run')} of it did not come onto the site with it, so it shows no verdict.`];
    if (own > 0) return { ...result, tables: [], warnings };
    leftOut.push({
      path,
      reason: 'not_shown',
      message: 'None of the runs of this experiment came onto the site with it.',
    });
    return [];
  });
}

/** Of two copies the first stands, as in `verify`. The other is left out if the policy says so, and is never ranked. */
export function accept(read: readonly (Result | LeftOut)[], refusesCopies: boolean): Accepted {
  const leftOut = read.filter((own) => 'reason' in own);
  const verified = read.filter((own): own is Result => !('reason' in own));
  const { results, duplicates } = withoutDuplicates(verified);
  const findCopy = copyFinder();
  // A resumed run repeats the repetitions of the run that it completes.
  const inOrder = refusesCopies
    ? results
    : results.toSorted((a, b) => Number(!!a.isIncomplete) - Number(!!b.isIncomplete));
  const judged = inOrder.flatMap((result) => {
    const copies = result.marks && findCopy(result.marks, result.name);
    if (!copies) return result;
    if (!refusesCopies) return { ...result, copies };
    leftOut.push({ path: result.path, reason: 'refused_by_policy', message: `allow_copies: ${copies}` });
    return [];
  });
  return { results: withTheirRuns(judged, leftOut), leftOut, duplicates };
}
