// The catalogue as the plain data that the views draw.

import { PROCESS_SCOPE } from '../../analysis/memory.ts';
import { builtInMetric } from '../../analysis/metrics.ts';
import { median } from '../../analysis/statistics/describe.ts';
import { groupBy } from '../../base/group.ts';
import { joined, percent } from '../../base/phrases.ts';
import { metricIn } from '../../report/compare/figures.ts';
import { BUSY_HOST, type Figure, knownTexts } from '../../report/compare/row.ts';
import { shortDigests } from '../../report/names.ts';
import { formatBytes } from '../../report/numbers.ts';
import { formatDivergence } from '../../report/quality.ts';
import type { Entry } from '../catalogue.ts';
import { type Ranking, rankedFigure, type Setup } from '../rankings.ts';
import { isReproduced } from '../reruns.ts';
import { type Listed, resultHref } from '../views/listing.ts';
import { type Badge, type Column, largest, type Spread } from '../views/parts.ts';
import type { RankingData, SetupFigure, SetupLine } from '../views/ranking-table.ts';
import type { Side, SideFigure } from '../views/side-by-side.ts';

/** Shown beside a ranking, which is never ordered by them. */
const COSTS = ['peak_memory_bytes', 'peak_gpu_memory_bytes', 'energy_j_per_token'];

const MOST_FILES = 3;

/** More than is ever shown, so that nothing is rounded twice to another figure. */
const short = (value: number): number => Number(value.toPrecision(7));
export const isByClient = ({ clock }: Figure): boolean => clock === 'client' || clock === 'mixed';
export const scopeOf = ({ scope }: Figure): string | undefined => (scope === PROCESS_SCOPE ? undefined : scope);

export function spreadOf({ value, min, max }: Figure): Spread {
  return [short(value), short(min ?? value), short(max ?? value)];
}

export function columnOf(id: string): Column {
  const { label, unit, direction } = metricIn([], id);
  return { id, label, unit, isLowerBetter: direction === 'lower' };
}

const isAudited = ({ result }: Entry): boolean => result.verification.audit?.verdict === 'consistent';

export function badgesOf(entry: Entry): Badge[] {
  const { result, row, unranked } = entry;
  if (result.kind === 'import') return [['warn', 'imported, unverified']];
  const all: (Badge | false)[] = [
    ['plain', 'verified'],
    isAudited(entry) && ['good', 'weights audited'],
    isReproduced(entry) && ['good', 'reproduced'],
    result.kind === 'extract' && unranked !== null && ['warn', 'not ranked'],
    !row.is_sound && ['warn', 'identity check failed'],
    row.cautions.includes(BUSY_HOST) && ['warn', BUSY_HOST],
  ];
  return all.filter((badge) => badge !== false);
}

function setupFigure({ runs, ranking }: Setup, metric: string): SetupFigure | undefined {
  const all = runs.flatMap((run) => rankedFigure(run, metric, ranking) ?? []);
  const [newest] = all;
  if (!newest) return undefined;
  const figures = all.filter(({ scope }) => scope === newest.scope);
  const spreads = figures.map(spreadOf);
  const least = spreads.reduce((low, [, own]) => Math.min(low, own), Infinity);
  return {
    all: [short(median(figures.map(({ value }) => value))), least, largest(spreads.map(([, , greatest]) => greatest))],
    runs: ranking.metrics.includes(metric) ? spreads : [],
    isByClient: isByClient(newest),
    scope: scopeOf(newest),
  };
}

/** A badge that only some runs have says how many. */
function setupBadges({ runs }: Setup): Badge[] {
  const some = (tone: Badge[0], text: string, has: (run: Entry) => boolean): Badge[] => {
    const { length } = runs.filter(has);
    return length === 0 ? [] : [[tone, length === runs.length ? text : `${text}: ${length}`]];
  };
  return [
    ...some('good', 'reproduced', isReproduced),
    ...some('good', 'weights audited', isAudited),
    ...some('warn', 'low confidence', ({ row }) => !!row.confidence?.startsWith('low')),
    ...some('warn', 'plug-in', ({ result }) => !!result.verification.plugins),
  ];
}

const linesBySetup = new WeakMap<Setup, SetupLine>();

/** Named for its machine. Several pages show each. */
export function setupLine(setup: Setup): SetupLine {
  const { id, runs, ranking, notes } = setup;
  const [{ machine, row }] = runs;
  const line = linesBySetup.get(setup) ?? {
    ...{ name: machine.name, href: machine.href, runtime: row.runtime, badges: setupBadges(setup) },
    notes: notes.map((note) => `${note} · `).join(''),
    runs: runs.length,
    runsHref: runs.length === 1 ? resultHref(runs[0].id) : `results.html?setup=${id}`,
    figures: Object.fromEntries([...ranking.metrics, ...COSTS].map((metric) => [metric, setupFigure(setup, metric)])),
  };
  linesBySetup.set(setup, line);
  return line;
}

export function columnsFor(lines: readonly SetupLine[], metrics: readonly string[]): Column[] {
  return [...metrics, ...COSTS].filter((id) => lines.some(({ figures }) => figures[id])).map(columnOf);
}

export function rankingDataOf({ setups, metrics }: Ranking): RankingData {
  const lines = setups.map(setupLine);
  return { subject: 'Machine', columns: columnsFor(lines, metrics), hasPlaces: true, lines };
}

export function listedOf(entry: Entry): Listed {
  const { id, result, row, model, machine, test, signer, setup } = entry;
  const { decode_tokens_per_s: decode, prefill_tokens_per_s: prefill } = row.figures;
  const statuses = [
    result.kind === 'import' ? 'imported' : result.kind !== 'extract' ? result.kind : setup ? 'ranked' : 'unranked',
    signer !== null && 'signed',
    isAudited(entry) && 'audited',
    isReproduced(entry) && 'reproduced',
  ];
  return {
    ...{ id, name: result.name, model: model.name, quantization: row.quantization, machine: machine.name },
    ...{ runtime: row.runtime, version: row.runtime_version, test: test.label, date: row.date?.slice(0, 10) ?? null },
    decode: decode ? short(decode.value) : null,
    prefill: prefill ? short(prefill.value) : null,
    byClient: joined([decode && isByClient(decode) && 'decode', prefill && isByClient(prefill) && 'prefill']) ?? '',
    summary: result.summaries?.[Number(id.split('-')[1] ?? 0)] ?? null,
    signer,
    statuses: statuses.filter((status) => status !== false),
    badges: badgesOf(entry),
    setup: setup?.id ?? null,
  };
}

function qualityText({ row: { quality } }: Entry): string | undefined {
  if (quality?.is_reference) return 'the reference for quality';
  return (
    quality &&
    `KL ${formatDivergence(quality.kl.mean)} and ${percent(quality.same_top)} the same top token, against ${quality.reference.label}`
  );
}

/** Each file of weights that the entries used: its size, and its quality where that was measured. */
export function weightsText(entries: readonly Entry[]): string {
  const files = groupBy(entries, ({ row }) => row.conditions.weights ?? '').map(([entry]) => entry);
  const texts = files.slice(0, MOST_FILES).map((entry) => {
    const { size_bytes: bytes } = entry.row;
    const digest = shortDigests(entry.row.conditions.weights ?? 'of unknown digest');
    return `${joined([`Weights ${digest}`, joined([bytes && formatBytes(bytes), qualityText(entry)], ', ')], ': ')}.`;
  });
  return joined([...texts, files.length > MOST_FILES && `And ${files.length - MOST_FILES} more files.`]) ?? '';
}

const titleOf = (name: string): string =>
  name.replaceAll('_', ' ').replace(/\b(os|cpu|gpu|kv)\b|^./g, (start) => start.toUpperCase());

/** How it was run, by label. */
export function settingsFacts(entry: Entry): Record<string, string> {
  const { row } = entry;
  const { workload, ...conditions } = row.conditions;
  const facts = Object.entries(
    knownTexts({ ...conditions, quality: qualityText(entry), ...row.settings, ...row.software }),
  );
  return Object.fromEntries(facts.map(([name, value]) => [titleOf(name), shortDigests(value)]));
}

export function sideOf(entry: Entry): Side {
  const { id, row, model, machine, test, signer, unranked } = entry;
  const figures = Object.entries(row.figures).map(([metric, figure]): [string, SideFigure] => [
    metric,
    {
      ...{ label: metricIn([row], metric).label, unit: figure.unit, spread: spreadOf(figure), scope: scopeOf(figure) },
      ...(isByClient(figure) && { isByClient: true }),
      growsWith: builtInMetric(metric)?.growsWith,
    },
  ]);
  const facts = {
    ...{ Model: model.name, Quantisation: row.quantization, Machine: machine.name, Test: test.label },
    ...{
      Runtime: joined([row.runtime, row.runtime_version]),
      Date: row.date?.slice(0, 10),
      Signer: signer ?? 'unsigned',
    },
    ...{ Confidence: row.confidence, Remarks: row.cautions.join('; '), ...settingsFacts(entry) },
  };
  return {
    ...{ id, model: joined([model.name, row.quantization]) ?? '', machine: machine.name, runtime: row.runtime },
    ...{ test: test.label, lengths: row.lengths, unranked, badges: badgesOf(entry) },
    figures: Object.fromEntries(figures),
    facts: knownTexts(facts),
  };
}
