import { groupBy } from '../../base/group.ts';
import { nameKey } from '../names.ts';
import { type Contrast, contrastOf } from './contrast.ts';
import { type Dimension, dimensionsOf, keyAlong } from './dimensions.ts';
import type { ComparedRow, RatioOptions } from './ratios.ts';
import { AXES, type Row, testKey } from './row.ts';

/** An axis along which rows have ratios, and the value that they are set against. */
export interface RatioAxis {
  name: string;
  baseline: string;
}

/** Past this many rows with the baseline's value in one group, a row is set against one of the first. */
const MOST_CANDIDATES = 8;

/** The user's choice, or else the value that the most rows can be set against, and of those the first. */
function baselineValue(
  { read }: Dimension,
  groups: ComparedRow[][],
  wanted: string | undefined,
  named: Row | undefined,
): string | undefined {
  const reach = new Map<string, number>();
  for (const group of groups) {
    const values = new Set(group.flatMap((row) => read(row) ?? []));
    if (values.size > 1) for (const value of values) reach.set(value, (reach.get(value) ?? 0) + values.size - 1);
  }
  const values = [...reach.keys()];
  const key = nameKey(wanted ?? '');
  const chosen =
    key &&
    (values.find((value) => nameKey(value) === key) ??
      values.find((value) => (named ? value === read(named) : nameKey(value).includes(key))));
  return chosen || [...reach].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** The one ratio of a row does not do where several things vary, or where a matrix varies a setting. */
function needsRatiosAlong(dimensions: readonly Dimension[]): boolean {
  return (
    dimensions.length > 1 || dimensions.some(({ name }) => name !== 'variant' && !AXES.some((axis) => axis === name))
  );
}

/**
 * Gives each row its ratio along each axis that varies, among the rows that agree with it on all the others.
 * Unless the user named an axis, such a row's remarks are then those of these ratios.
 */
export function addRatiosAlong(
  rows: readonly ComparedRow[],
  { vary, baseline }: RatioOptions,
  paths: Map<string, string>,
): RatioAxis[] {
  const dimensions = dimensionsOf(rows);
  if (!needsRatiosAlong(dimensions)) return [];
  const completed = rows.filter(({ status }) => status === 'completed');
  const place = baseline?.replace(/[/\\]+$/, '');
  const named = completed.find(({ source }) => place && [source, paths.get(source)].includes(place));
  const contrasts = new Map<ComparedRow, Contrast[]>();
  const axes = dimensions.flatMap((dimension): RatioAxis[] => {
    const { name, read } = dimension;
    const others = dimensions.filter((other) => other !== dimension);
    const groups = groupBy(completed, (row) => testKey(row) + keyAlong(others, row));
    const value = baselineValue(dimension, groups, baseline, named);
    if (value === undefined) return [];
    const isBase = (row: Row): boolean => nameKey(read(row) ?? '') === nameKey(value);
    for (const group of groups) {
      const bases = group.filter(isBase).slice(0, MOST_CANDIDATES);
      for (const row of group.filter((own) => read(own) !== null && !isBase(own))) {
        const [nearest] = bases
          .map((base) => ({ base, contrast: contrastOf(row, base, [name], row.metric) }))
          .sort((a, b) => a.contrast.differs.length - b.contrast.differs.length);
        if (!nearest) continue;
        const { base, contrast } = nearest;
        row.along[name] = { baseline: base.id, ratio: contrast.ratio, ratios: contrast.ratios };
        base.along[name] = { baseline: base.id, ratio: null, ratios: {} };
        contrasts.set(row, [...(contrasts.get(row) ?? []), contrast]).set(base, contrasts.get(base) ?? []);
      }
    }
    return completed.some(({ along }) => along[name]?.ratio) ? [{ name, baseline: value }] : [];
  });
  if (vary !== null || axes.length === 0) return [];
  for (const [row, own] of contrasts)
    for (const part of ['differs', 'caveats'] as const)
      row[part] = [...new Set(own.flatMap((contrast) => contrast[part]))];
  return axes;
}
