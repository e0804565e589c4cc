import * as Plot from '@observablehq/plot';
import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import { metricIn } from '../compare/figures.ts';
import type { ComparedRow } from '../compare/ratios.ts';
import { completedRows, type Row } from '../compare/row.ts';
import { groupsIn } from '../configurations/configurations.ts';
import { basisOf } from '../configurations/criteria.ts';
import { leadingTest, resultOf, testsOf } from '../configurations/group.ts';
import { testNamer } from '../labels.ts';
import { withoutControls } from '../plain-text.ts';
import { axisUnit, type Chart, colourOf, lineLayout, MOST_SERIES, PAPER, SOFT, X_AXIS, Y_AXIS } from './figure.ts';
import { legendOf, type Naming } from './naming.ts';
import { shortened } from './shorten.ts';

interface Entry {
  row: ComparedRow;
  isBeaten: boolean;
}

/** What speed is traded for. */
interface Cost {
  title: string;
  label: string;
  note?: string;
  scale: Plot.ScaleOptions;
  of(row: Row): { x: number; low: number; high: number };
}

const MOST_DOTS = 60;
const LONGEST_NAME = 22;
/** For the name over the highest dot. */
const HEADROOM = 1.08;

function divergenceCost(rows: readonly Row[]): Cost {
  const ends = rows.flatMap(({ quality }) =>
    quality ? [quality.kl.low ?? 0, quality.kl.mean, quality.kl.high ?? 0] : [],
  );
  const positive = ends.filter((end) => end > 0);
  const [least, most] = [Math.floor(Math.log10(Math.min(...positive, 1))), Math.log10(Math.max(...positive, 1e-6))];
  const hasZero = rows.some(({ quality }) => quality?.kl.mean === 0);
  // The axis is logarithmic, so the reference stands at a place of its own, one step below the rest.
  const floor = 10 ** (hasZero ? least - 1 : least);
  const ticks = Array.from({ length: Math.floor(most) - least + 1 }, (_, at) => Number(`1e${least + at}`));
  return {
    title: 'quality',
    label: 'KL divergence, lower is better',
    // The model's name stands above the chart already.
    note: `against ${rows[0]?.quality?.reference.label.replace(`${rows[0].model} `, '')}`,
    scale: {
      type: 'log',
      domain: [floor, 10 ** most],
      ticks: hasZero ? [floor, ...ticks] : ticks,
      tickFormat: (x: number) =>
        hasZero && x === floor ? '0' : x.toLocaleString('en-US', { maximumSignificantDigits: 1 }),
    },
    of({ quality }) {
      const { mean = 0, low, high } = quality?.kl ?? {};
      return { x: Math.max(floor, mean), low: Math.max(floor, low ?? mean), high: Math.max(floor, high ?? mean) };
    },
  };
}

function sizeCost(rows: readonly Row[]): Cost {
  const { unit, divisor } = axisUnit('bytes', Math.max(...rows.map(({ size_bytes }) => size_bytes ?? 0)));
  return {
    title: 'size',
    label: `size of the weights, ${unit}`,
    scale: { ticks: 5 },
    of: ({ size_bytes }) => ({
      x: (size_bytes ?? 0) / divisor,
      low: (size_bytes ?? 0) / divisor,
      high: (size_bytes ?? 0) / divisor,
    }),
  };
}

/** Those of the parts that differ among the rows, as one name. */
function namer(rows: readonly Row[], parts: (keyof Row)[]): (row: Row) => string {
  const telling = parts.filter((part) => new Set(rows.map((row) => row[part])).size > 1);
  return (row) =>
    joined(
      telling.map((part) => row[part]),
      ' · ',
    ) ?? '';
}

/** A line for each runtime, through its files. Each file is named once, over its highest dot. */
function chartOf(
  entries: Entry[],
  metric: string,
  test: string | null,
  costOf: (rows: Row[]) => Cost,
  naming: Naming,
): Chart[] {
  if (entries.length > MOST_DOTS) return [];
  const rows = entries.map(({ row }) => row);
  const cost = costOf(rows);
  const [seriesOf, fileOf] = [
    namer(rows, ['hardware', 'runtime', 'variant', 'point']),
    namer(rows, ['model', 'quantization']),
  ];
  const series = [...new Set(rows.map(seriesOf))];
  const names = shortened(rows.map(fileOf), LONGEST_NAME);
  // Few enough dots have the colours that they have in every other chart.
  const labels = rows.map(({ id }) => naming.labels.get(id) ?? '');
  const hasOwnColours = new Set(labels).size === rows.length && rows.length <= MOST_SERIES;
  const legend = hasOwnColours
    ? legendOf(labels, naming)
    : series.map((name, z): [string, string] => [name, colourOf(z)]);
  const dots = entries
    .flatMap(({ row, isBeaten }, at) => {
      const figure = row.figures[metric];
      const [z, name] = [series.indexOf(seriesOf(row)), withoutControls(names[at] ?? '')];
      return figure
        ? {
            ...cost.of(row),
            y: figure.value,
            min: figure.min,
            max: figure.max,
            z,
            name,
            isBeaten,
            colour: legend[hasOwnColours ? at : z]?.[1],
          }
        : [];
    })
    .sort((a, b) => a.x - b.x);
  if (new Set(dots.map(({ x }) => x)).size < 2 || series.length > MOST_SERIES) return [];
  const tops = groupBy(dots, ({ x, name }) => `${x} ${name}`).map((own) => ({
    ...own[0],
    y: Math.max(...own.map(({ y, max }) => max ?? y)),
  }));
  const { label, unit } = metricIn(rows, metric);
  const chart: Chart = {
    title: `${label} against ${cost.title}`,
    subtitle:
      joined(
        [
          joined([unit, test], ' at '),
          cost.note,
          dots.some(({ isBeaten }) => isBeaten) && 'hollow is beaten',
          rows.some(({ imported }) => imported) && 'imported, unverified',
        ],
        '; ',
      ) ?? '',
    ...(series.length > 1 && { legend }),
    options: (width) => ({
      ...lineLayout(width),
      x: { ...X_AXIS, ...cost.scale, inset: 30, label: withoutControls(cost.label) },
      y: { ...Y_AXIS, domain: [0, HEADROOM * Math.max(...tops.map(({ y }) => y))] },
      marks: [
        Plot.line(dots, {
          x: 'x',
          y: 'y',
          z: 'z',
          stroke: hasOwnColours ? SOFT : 'colour',
          strokeWidth: 1.25,
          strokeOpacity: 0.45,
        }),
        Plot.ruleY(dots, { y: 'y', x1: 'low', x2: 'high', stroke: 'colour' }),
        Plot.ruleX(dots, { x: 'x', y1: 'min', y2: 'max', stroke: 'colour' }),
        Plot.dot(dots, {
          x: 'x',
          y: 'y',
          r: 4.5,
          stroke: 'colour',
          strokeWidth: 1.5,
          fill: (dot) => (dot.isBeaten ? PAPER : dot.colour),
        }),
        Plot.text(tops, { x: 'x', y: 'y', text: 'name', dy: -14, fill: SOFT, fontSize: 12 }),
      ],
    }),
  };
  return [chart];
}

/** Speed against quality, for each reference. Where no quality was measured, size stands in. */
export function tradeOffCharts(comparison: ComparisonTable, naming: Naming): Chart[] {
  const groups = groupsIn(comparison);
  const test = leadingTest(groups, testsOf(groups));
  const metric = test?.metric;
  if (!test || !metric) return [];
  const entries = groups.flatMap((group, at): Entry[] => {
    const row = resultOf(group, test);
    return row?.is_sound && row.figures[metric]?.supported
      ? [{ row, isBeaten: comparison.configurations[at]?.unbeaten === false }]
      : [];
  });
  const name = testNamer(completedRows(comparison.rows))(test);
  return groupBy(entries, ({ row }) => JSON.stringify([row.conditions.workload, row.conditions.concurrency])).flatMap(
    (alike) => {
      const scored = groupBy(
        alike.filter(({ row }) => row.quality),
        ({ row }) => basisOf(row) ?? '',
      );
      const charts = scored.flatMap((own) => chartOf(own, metric, name, divergenceCost, naming));
      return charts.length > 0
        ? charts
        : chartOf(
            alike.filter(({ row }) => row.size_bytes),
            metric,
            name,
            sizeCost,
            naming,
          );
    },
  );
}
