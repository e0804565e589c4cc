import type { Row } from '../compare/row.ts';

/** A short claim, and the figures that it rests on. */
export interface Headline {
  claim: string;
  support: string;
}

/** A headline that the repetitions support comes before one that says only that nothing stands out. */
export interface WeighedHeadline extends Headline {
  metric: string;
  isClear: boolean;
}

/** From the least to the greatest, or one figure where they read the same. */
export function spanText(values: readonly number[], shown: (value: number) => string): string {
  const sorted = values.toSorted((a, b) => a - b);
  return [...new Set([...sorted.slice(0, 1), ...sorted.slice(-1)].map(shown))].join(' to ');
}

export function unverified(isImported: boolean): string {
  return isImported ? ' Imported, unverified.' : '';
}

const MOST_CAUTIONS = 3;

/** What the table's remarks say of memory has no bearing on a claim about another `metric`. */
export function doubtsOn(rows: readonly Row[], metric: string): string {
  const isLow = rows.some(({ confidence }) => confidence?.startsWith('low'));
  const all = [...new Set(rows.flatMap((row) => (row.imported ? [] : row.cautions)))];
  const bearing = all.filter((caution) => !caution.startsWith('peak ') || metric.startsWith('peak_'));
  const cautions =
    bearing.length > MOST_CAUTIONS ? [...bearing.slice(0, MOST_CAUTIONS), 'and more in the remarks'] : bearing;
  return [
    isLow ? ' Confidence is low.' : '',
    cautions.length > 0 ? ` Note: ${cautions.join('; ')}.` : '',
    unverified(rows.some(({ imported }) => imported)),
  ].join('');
}
