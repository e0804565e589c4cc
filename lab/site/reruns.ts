// A seal shows that files add up. Only someone else's run shows that the figures can be had.
import { groupBy } from '../base/group.ts';
import type { Entry } from './catalogue.ts';

export interface Rerun {
  entry: Entry;
  /** Its decode rate over the original's. Null where the two did not do the same work. */
  ratio: number | null;
  /** What keeps it from being an independent reproduction. Null if nothing does. */
  shortfall: string | null;
}

/** Separate runs on equal machines commonly differ by a few percent. */
export const AGREEMENT = 0.1;
const MOST_LISTED = 8;

const decodeOf = ({ row }: Entry): number | undefined => row.figures.decode_tokens_per_s?.value;

function rerunOf(original: Entry, entry: Entry): Rerun {
  const { weights } = original.row.conditions;
  const isSameWork = original.test === entry.test && weights !== null && weights === entry.row.conditions.weights;
  const [before, after] = [decodeOf(original), decodeOf(entry)];
  const ratio = isSameWork && before && after && !entry.unranked ? after / before : null;
  const shortfalls = [
    entry.unranked,
    !isSameWork && 'it is not known to have run the same test on the same weights',
    (original.machine !== entry.machine || original.row.runtime !== entry.row.runtime) &&
      'it ran on another kind of machine, or another runtime',
    (ratio === null || Math.max(ratio, 1 / ratio) > 1 + AGREEMENT) && 'its decode rate does not agree',
    (!original.result.key || !entry.result.key) && 'only two signatures could show that someone else ran it',
    original.result.key === entry.result.key && 'the same key signed both',
  ];
  return { entry, ratio, shortfall: shortfalls.find(Boolean) || null };
}

/** Runs that `aiglab reproduce` made of each entry, and a run of its own setup that reproduces it without saying so. */
export function rerunsOf(entries: readonly Entry[]): Map<Entry, Rerun[]> {
  const named = new Map(
    groupBy(entries, ({ row }) => `${row.settings['label reproduces']} ${row.case}`).map((own) => [
      `${own[0].row.settings['label reproduces']} ${own[0].row.case}`,
      own,
    ]),
  );
  const signed = new Map(
    groupBy(
      entries.filter(({ setup, result }) => setup && result.key),
      ({ setup }) => setup?.id ?? '',
    ).map((own) => [own[0].setup, own]),
  );
  return new Map(
    entries.map((original) => {
      const { result, row, setup } = original;
      const stated = (named.get(`${result.name} ${row.case}`) ?? []).filter((own) => own !== original);
      const agrees = (own: Entry): boolean =>
        own.result.key !== result.key && rerunOf(original, own).shortfall === null;
      const unstated = result.key && !stated.some(agrees) ? signed.get(setup)?.find(agrees) : undefined;
      const reruns = [...stated, ...(unstated ? [unstated] : [])].map((own) => rerunOf(original, own));
      reruns.sort((a, b) => Number(a.shortfall !== null) - Number(b.shortfall !== null));
      return [original, reruns.slice(0, MOST_LISTED)];
    }),
  );
}

export function isReproduced({ unranked, reruns }: Entry): boolean {
  return unranked === null && reruns.some(({ shortfall }) => shortfall === null);
}
