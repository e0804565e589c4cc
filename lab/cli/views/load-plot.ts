// Latency against throughput in characters: a letter for each test, and a line for the objective.
import { LATENCIES } from '../../analysis/latencies.ts';
import type { LoadGroup } from '../../report/load/curves.ts';
import { judgedPercentile, pointsOf } from '../../report/load/sheet.ts';
import { formatNumber } from '../../report/numbers.ts';
import { oneLine, prose, widthOf } from '../terminal.ts';

const SIZE = { rows: 10, columns: 56, margin: 10 };
const LETTERS = 'abcdefgh';

export function loadPlot({ curves }: LoadGroup): string[] {
  const [first] = curves;
  const { key, objective, label } = LATENCIES.find((own) => first.slo[own.objective]) ?? LATENCIES[0];
  const [percentile, limit] = [judgedPercentile(first), first.slo[objective]];
  const dots = curves.flatMap((curve, at) =>
    pointsOf(curve).flatMap(({ verdict, requests_per_s: x, [key]: { [percentile]: y } }) =>
      x && y && verdict !== 'invalid' ? { x, y, letter: LETTERS[at] } : [],
    ),
  );
  const heights = [...dots.map(({ y }) => y), ...(limit ? [limit] : [])];
  const [least, most, widest] = [Math.min(...heights), Math.max(...heights), Math.max(...dots.map(({ x }) => x))];
  const fits = curves.length <= LETTERS.length && widthOf() > SIZE.margin + SIZE.columns + 1;
  if (dots.length < 2 || least === most || !fits) return [];

  const rowOf = (ms: number): number => Math.round(((SIZE.rows - 1) * Math.log(most / ms)) / Math.log(most / least));
  const limitRow = limit && rowOf(limit);
  const grid = Array.from({ length: SIZE.rows }, (_, row) =>
    Array<string>(SIZE.columns).fill(row === limitRow ? '-' : ' '),
  );
  for (const { x, y, letter = '' } of dots) {
    const [cells = [], column] = [grid[rowOf(y)], Math.round((x / widest) * (SIZE.columns - 1))];
    cells[column] = [' ', '-', letter].includes(cells[column] ?? '') ? letter : '*';
  }
  const ticks = new Map([[0, most], [SIZE.rows - 1, least], ...(limit ? [[limitRow, limit] as const] : [])]);
  const tickAt = (row: number): string => (ticks.has(row) ? formatNumber(ticks.get(row) ?? 0) : '');
  const margin = ' '.repeat(SIZE.margin);
  const legend = [...curves.map((curve, at) => `${LETTERS[at]} ${curve.label}`), ...(limit ? ['--- objective'] : [])];
  return [
    `  ${label}, ${percentile} in ms, on a logarithmic scale`,
    ...grid.map((cells, row) => `${tickAt(row).padStart(SIZE.margin - 1)} |${cells.join('')}`.trimEnd()),
    `${margin}+${'-'.repeat(SIZE.columns)}`,
    `${margin}0${`${formatNumber(widest)} requests served a second`.padStart(SIZE.columns)}`,
    prose(oneLine(legend.join(', ')), { indent: margin }),
    '',
  ];
}
