import type { MetricId } from '../analysis/metrics.ts';
import { groupBy } from '../base/group.ts';
import { joined } from '../base/phrases.ts';
import type { ComparedRow } from './compare/ratios.ts';
import { isOfSuite, type Row } from './compare/row.ts';

/** One configuration at several depths of context. */
export interface DepthSeries {
  label: string;
  /** By `tokens`, which is the depth, or the prompt's length where nothing came before it. */
  points: { tokens: number; row: ComparedRow }[];
}

/** `pp512` and `pp4096` are rungs of one ladder, and so are `mixed-short` and `mixed-long`. */
function ladderOf(row: Row): string | null {
  return row.case?.replace(/[-_ ]?(\d+k?|short|medium|long)\b/gi, '') || null;
}

export function depthSeries(
  rows: readonly ComparedRow[],
  metric: MetricId,
  labels: Map<number, string>,
): DepthSeries[] {
  const having = rows.filter(({ figures }) => figures[metric]);
  const origin = (row: Row): string =>
    JSON.stringify([row.cell?.session ?? (isOfSuite(row) ? '' : row.source), row.hardware]);
  const deep = new Set(having.filter(({ depth }) => depth).map(origin));
  const isDeep = (row: Row): boolean => deep.has(origin(row));
  const kindOf = (row: Row): string | null => joined([isDeep(row) ? row.case : ladderOf(row), row.point], ', ');
  const series = groupBy(having, (row) => `${origin(row)}\n${labels.get(row.id)}\n${kindOf(row)}`).flatMap((own) => {
    const points = own
      .flatMap((row) => {
        const tokens = isDeep(row) ? (row.depth ?? 0) : row.prompt_tokens;
        return tokens === null ? [] : { tokens, row };
      })
      .sort((a, b) => a.tokens - b.tokens);
    const isLadder = points.length > 1 && new Set(points.map(({ tokens }) => tokens)).size === points.length;
    return isLadder ? { name: labels.get(own[0].id), kind: kindOf(own[0]), points } : [];
  });
  const varies = (part: 'name' | 'kind'): boolean => new Set(series.map((own) => own[part])).size > 1;
  const [hasNames, hasKinds] = [varies('name'), varies('kind')];
  return series.map(({ name, kind, points }) => ({
    label: joined([(hasNames || !hasKinds) && name, hasKinds && kind], ' · ') ?? '',
    points,
  }));
}
