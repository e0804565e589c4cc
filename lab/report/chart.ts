import { writeFile } from 'node:fs/promises';
import { LabError } from '../base/errors.ts';
import { count, joined } from '../base/phrases.ts';
import { suggest } from '../base/suggest.ts';
import { createAtomically } from '../files/atomic.ts';
import { byName, catalogueOf, summaryCharts } from './charts/catalogue.ts';
import { namingOf } from './charts/naming.ts';
import { type Picture, renderPicture } from './charts/picture.ts';
import { pngOf } from './charts/png.ts';
import { isBusy } from './compare/clear-lead.ts';
import { type CompareOptions, type ComparisonTable, compare } from './compare/compare.ts';
import { completedRows } from './compare/row.ts';
import { runtimesPhrase } from './configurations/sheet.ts';
import { headlinesOf } from './headlines/headlines.ts';
import { timelinesOf } from './history/timelines.ts';
import { sharedPhrase } from './labels.ts';
import type { Theme } from './page/palette.ts';

export interface ChartOptions extends Omit<CompareOptions, 'samples'> {
  /** A name that `listCharts` gives; the summary by default. */
  chart?: string;
  /** An SVG or PNG file. */
  out?: string;
  title?: string;
  theme?: Theme;
}

export interface Charted {
  comparison: ComparisonTable;
  charts: { name: string; title: string }[];
  file: string | null;
}

const SUMMARY = 'summary';

/** A picture travels without its report, so it says itself what a reader must know. */
function footnoteOf(comparison: ComparisonTable): string {
  const rows = completedRows(comparison.rows);
  const runtimes = runtimesPhrase(comparison);
  const missing = comparison.rows.length - rows.length + comparison.rejected.length;
  const unsure = rows.filter(({ confidence }) => confidence?.startsWith('low')).length;
  const parts = [
    rows.every(({ imported }) => imported) ? 'Drawn by aiglab.' : 'Medians, measured with aiglab.',
    runtimes && `Runtimes: ${runtimes}.`,
    rows.some(({ imported }) => imported) && 'Imported figures are unverified.',
    unsure > 0 && `Confidence is low for ${unsure} of ${count(rows.length, 'result')}.`,
    rows.some(isBusy) && 'Other work disturbed some runs.',
    rows.some(({ differs }) => differs.length > 0) && 'Some results measured different things.',
    missing > 0 && `${count(missing, 'item')} gave no result.`,
  ];
  return joined(parts) ?? '';
}

/** By name, with the summary first. */
export function picturesOf(comparison: ComparisonTable, title?: string): Map<string, Picture> {
  const rows = completedRows(comparison.rows);
  const catalogue = catalogueOf(comparison, namingOf(rows));
  const frame = { context: joined([title, sharedPhrase(rows)], ' · ') ?? '', footnote: footnoteOf(comparison) };
  const hasSteps = timelinesOf(rows, comparison.by).some(({ changes }) => changes.length > 0);
  return new Map([
    [SUMMARY, { ...frame, headline: headlinesOf(comparison)[0], charts: summaryCharts(catalogue, hasSteps) }],
    ...[...byName(catalogue)].map(([name, chart]): [string, Picture] => [name, { ...frame, charts: [chart] }]),
  ]);
}

async function charted(paths: readonly string[], options: ChartOptions): Promise<[Charted, Map<string, Picture>]> {
  const comparison = await compare(paths, { ...options, samples: true });
  const pictures = picturesOf(comparison, options.title);
  const charts = [...pictures].map(
    ([
      name,
      {
        headline,
        charts: [own],
      },
    ]) => ({ name, title: headline?.claim ?? `${own?.title}: ${own?.subtitle}` }),
  );
  return [{ comparison, charts, file: null }, pictures];
}

export async function listCharts(paths: readonly string[], options: ChartOptions): Promise<Charted> {
  return (await charted(paths, options))[0];
}

/** Compares the results, and writes one of the comparison's charts. */
export async function writeChart(paths: readonly string[], options: ChartOptions): Promise<Charted> {
  const { chart = SUMMARY, out = `${chart}.svg`, theme = 'light' } = options;
  // `--out *.json` would otherwise write over the first result.
  if (!/\.(svg|png)$/i.test(out))
    throw new LabError(
      'bad_usage',
      `${out} is not the name of a picture.`,
      'Give --out a name that ends in .svg or .png.',
    );
  const [result, pictures] = await charted(paths, options);
  const picture = pictures.get(chart);
  if (!picture)
    throw new LabError(
      'bad_usage',
      `These results have no chart named "${chart}".`,
      `${suggest(chart, [...pictures.keys()])} --list names them all.`,
    );
  const svg = renderPicture(picture, theme);
  const content = /\.png$/i.test(out) ? await pngOf(svg) : svg;
  await createAtomically(out, (path) => writeFile(path, content));
  return { ...result, file: out };
}
