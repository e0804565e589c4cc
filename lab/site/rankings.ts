// A ranking is one test of one model at one quantisation. Each of its lines is a setup, with all the runs made on it.

import { unequalLengths } from '../analysis/lengths.ts';
import { builtInMetric } from '../analysis/metrics.ts';
import { medianOf } from '../analysis/statistics/describe.ts';
import { groupBy, largestFirst } from '../base/group.ts';
import { sha256 } from '../files/sha256.ts';
import { withColdFigures } from '../report/compare/cold.ts';
import { REQUEST_SPEEDS, SPEEDS } from '../report/compare/figures.ts';
import { type Figure, knownTexts, type Row } from '../report/compare/row.ts';
import { nameKey, shortDigests } from '../report/names.ts';
import type { Entry, Subject } from './catalogue.ts';
import type { Result } from './result.ts';
import { slugOf } from './slug.ts';
import type { Test } from './tests.ts';

/** A kind of machine, a runtime and its settings. */
export interface Setup {
  id: string;
  ranking: Ranking;
  /** The settings that tell it from its neighbours, or that a reader must know. */
  notes: string[];
  /** Newest first. */
  runs: [Entry, ...Entry[]];
}

export interface Ranking {
  href: string;
  model: Subject;
  quantization: string;
  test: Test;
  /** The metrics that it can be ordered by. Memory and energy are measured differently on each kind of machine. */
  metrics: readonly string[];
  setups: Setup[];
  runs: number;
  /** The median length of its runs' prompts. */
  promptTokens: number | null;
}

const UNKNOWN_QUANTIZATION = 'unknown quantisation';
/** Any engine can stand behind these, so each version is another runtime. */
const ANY_ENGINE = /^(command$|openai$|plugin:)/;

export function whyUnranked(result: Result, row: Row): string | null {
  if (result.kind === 'import') return 'imported, unverified';
  if (result.kind !== 'extract') return `a ${result.kind} result has no speed to rank`;
  if (result.copies) return result.copies;
  if (!row.is_sound) return 'an identity check failed, so something else may have been measured';
  if (result.isIncomplete) return 'the run did not finish';
  if (row.hardware === null || row.model === null)
    return `its ${row.hardware === null ? 'machine' : 'model'} is unknown`;
  if (REQUEST_SPEEDS.some((id) => row.figures[id]?.supported === false))
    return "the lab's clock contradicts its figures";
  return REQUEST_SPEEDS.some((id) => row.figures[id]) ? null : 'it has no speed';
}

/** A first token is ranked only as the time to read a prompt of the usual length, so a cache hit has no place. */
export function rankedFigure({ row }: Entry, metric: string, { promptTokens }: Ranking): Figure | undefined {
  const isOther = unequalLengths(builtInMetric(metric)?.growsWith, row.lengths, { prompt: promptTokens, output: null });
  return isOther ? undefined : withColdFigures(row).figures[metric];
}

function settingsOf({
  settings,
  conditions,
  runtime,
  runtime_version,
  software,
  figures,
}: Row): Record<string, string> {
  const { weights, context, offload } = conditions;
  const tuning = Object.entries(settings).filter(([name]) => name !== 'os' && !name.startsWith('label '));
  const engine = ANY_ENGINE.test(runtime ?? '') && { version: runtime_version, binary: software.binary };
  const clock = REQUEST_SPEEDS.flatMap((id) => figures[id]?.clock ?? []).join(' and ');
  return knownTexts({ ...engine, offload, ...Object.fromEntries(tuning), context, weights, clock });
}

function notesOn(own: Record<string, string>, telling: readonly string[]): string[] {
  const isSaid = (name: string): boolean =>
    telling.includes(name) ||
    (name === 'drafting' && (own.drafting ?? 'none') !== 'none') ||
    (name === 'offload' && !!own.offload?.includes('%'));
  return [...new Set([...Object.keys(own), ...telling])]
    .filter(isSaid)
    .map((name) => `${name.replaceAll('_', ' ')} ${shortDigests(own[name] ?? 'unknown')}`);
}

function setupsOf(runs: Entry[], ranking: Ranking): Setup[] {
  const hasSeveralFiles = new Set(runs.map(({ row }) => row.conditions.weights)).size > 1;
  return groupBy(runs, ({ machine, row }) => `${machine.href} ${row.runtime}`).flatMap((alike) => {
    const groups = groupBy(alike, ({ row }) => JSON.stringify(settingsOf(row)));
    const all = groups.map(([{ row }]) => settingsOf(row));
    const telling = [...new Set([...all.flatMap(Object.keys), 'weights'])].filter(
      (name) => (name === 'weights' && hasSeveralFiles) || all.some((own) => own[name] !== all[0]?.[name]),
    );
    return groups.map((own, at) => {
      const key = JSON.stringify([ranking.href, own[0].machine.href, own[0].row.runtime, all[at]]);
      return { id: sha256(key).slice(0, 12), ranking, notes: notesOn(all[at] ?? {}, telling), runs: own };
    });
  });
}

/** Those with the most runs first, and of two as large the shallower. */
export function rankingsOf(entries: readonly Entry[]): Ranking[] {
  const keyOf = ({ model, row, test }: Entry): string => `${model.href} ${nameKey(row.quantization ?? '')} ${test.key}`;
  const rankings = groupBy(entries, keyOf).map((runs): Ranking => {
    const [{ model, row, test }] = runs;
    const quantization = row.quantization ?? UNKNOWN_QUANTIZATION;
    const speeds = row.conditions.concurrency === '1' ? REQUEST_SPEEDS : SPEEDS;
    const ranking: Ranking = {
      ...{ model, quantization, test, setups: [], runs: runs.length },
      href: `rankings/${slugOf(`${model.name} ${quantization}`, keyOf(runs[0]))}.html`,
      metrics: speeds.filter((id) => runs.some((run) => withColdFigures(run.row).figures[id])),
      promptTokens: medianOf(runs.map((run) => run.row.lengths?.prompt)),
    };
    return Object.assign(ranking, { setups: setupsOf(runs, ranking) });
  });
  return largestFirst(
    rankings.sort((a, b) => a.test.depth - b.test.depth),
    ({ runs }) => runs,
  );
}
