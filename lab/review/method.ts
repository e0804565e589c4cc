// Judges a stored result afresh, so that nothing is gained by claiming an older method, or another harness's.

import { analyse } from '../analysis/analyse.ts';
import { cellOutcomeOf } from '../analysis/cell-status.ts';
import { isBelow } from '../analysis/confidence.ts';
import { cellLabel, compareCells, figuresOfCell } from '../analysis/experiment.ts';
import { analyseLoad } from '../analysis/load/analyse.ts';
import { METRICS } from '../analysis/metrics.ts';
import { withFiguresSetAside } from '../analysis/set-aside.ts';
import { measuredSummary } from '../analysis/summary.ts';
import { countedFromOne } from '../base/phrases.ts';
import { extractOf } from '../interop/extract/extract.ts';
import { renamedHardware } from '../interop/extract/hardware.ts';
import {
  confidenceCeiling,
  excludedInExtract,
  repetitionsInExtract,
  statedExclusions,
} from '../interop/extract/read.ts';
import type { Detail } from '../record/generated/detail.ts';
import type { Experiment } from '../record/generated/experiment.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { LoadTest } from '../record/generated/load.ts';
import { amended, type Verified } from '../verify/answers.ts';
import { isOurs } from '../verify/arithmetic/extract-figures.ts';
import { withinTimeForSize } from '../verify/documents.ts';

/** Judgements as text, by what they are about. */
type Judgements = Record<string, string | number | null | undefined>;

/** About what a task takes in a detail.json, for a time limit where no file gives a size. */
export const BYTES_PER_TASK = 2000;

function differencesBetween(stated: Judgements, today: Judgements): string[] {
  return Object.keys({ ...today, ...stated })
    .filter((about) => (stated[about] ?? null) !== (today[about] ?? null))
    .map((about) => `${about}: ${today[about] ?? 'none'}, published as ${stated[about] ?? 'none'}`);
}

const listed = (repetitions: Iterable<number>): string | null =>
  [...repetitions]
    .sort((a, b) => a - b)
    .map(countedFromOne)
    .join(', ') || null;

/** Metrics that only one of the two methods has are no difference in judgement. */
function judgementsOfRun({ analysis }: Detail, other: Detail, { hardware }: Extract): Judgements {
  const watched = Object.values(METRICS).filter(
    ({ id, watched }) => watched && id in analysis.metrics && id in other.analysis.metrics,
  );
  const ofMetrics = watched.flatMap(({ id }) => {
    const { included, values = [], drift } = measuredSummary(analysis.metrics, id) ?? {};
    return [
      [`median ${id}`, included?.median && Number(included.median.toPrecision(6))],
      [`outliers of ${id}`, listed(values.flatMap(({ outlier, repetition }) => (outlier ? repetition : [])))],
      [`drift of ${id}`, drift?.drifting ? 'drifting' : null],
    ];
  });
  return {
    confidence: analysis.confidence.level,
    hardware: hardware.lab_key,
    'excluded repetitions': listed(analysis.exclusions.map(({ repetition }) => repetition)),
    ...Object.fromEntries(ofMetrics),
  };
}

function findingDifferences(...both: [stated: Detail | LoadTest, today: Detail | LoadTest]): string[] {
  const [stated = [], today = []] = both.map(({ analysis }) => [...new Set(analysis.findings.map(({ code }) => code))]);
  return [
    ...today.filter((code) => !stated.includes(code)).map((code) => `new finding: ${code}`),
    ...stated.filter((code) => !today.includes(code)).map((code) => `no longer found: ${code}`),
  ];
}

function withDetail(result: Verified, statedExtract: Extract, stated: Detail): Verified {
  const record = withFiguresSetAside(stated.record);
  const detail = { ...stated, record, analysis: analyse(record) };
  const extract = extractOf(record, detail.analysis);
  const differences = differencesBetween(
    judgementsOfRun(stated, detail, statedExtract),
    judgementsOfRun(detail, stated, extract),
  ).concat(findingDifferences(stated, detail));
  return amended(
    { ...result, extract, detail },
    { confidence: { level: extract.confidence, recomputed: true }, method: { differences } },
  );
}

/** A bare file shows too little to raise its confidence, so today's method can only lower it. */
function bare(result: Verified, stated: Extract): Verified {
  const repetitions = repetitionsInExtract(stated);
  const { level, reasons } = confidenceCeiling(stated, repetitions);
  const isLowered = isBelow(level, stated.confidence);
  const named = isOurs(stated) ? { ...stated, hardware: renamedHardware(stated) } : stated;
  const extract = isLowered ? { ...named, confidence: level, confidence_reasons: reasons } : named;
  const differences = differencesBetween(
    {
      confidence: stated.confidence,
      hardware: stated.hardware.lab_key,
      'excluded repetitions': listed(statedExclusions(stated)),
    },
    {
      confidence: extract.confidence,
      hardware: extract.hardware.lab_key,
      'excluded repetitions': listed(excludedInExtract(stated, repetitions)),
    },
  );
  const confidence = { level: extract.confidence, recomputed: isLowered || isOurs(stated) };
  return amended({ ...result, extract }, { confidence, method: { differences } });
}

function judgementsOfExperiment({ cells, comparisons, design }: Experiment): Judgements {
  return Object.fromEntries([
    ...cells.map((cell) => [`status of ${cellLabel(cell)}`, cell.status]),
    ...comparisons.flatMap((own) => {
      const where = [cellLabel(own), own.case ?? []].flat().join(' in ');
      const name = own.metric === design.metric ? where : `${where} by ${own.metric}`;
      return [
        [`verdict on ${name}`, own.verdict],
        [`pairs of ${name}`, own.pairs],
      ];
    }),
  ]);
}

function withCells(result: Verified, stated: Experiment): Verified {
  const judged = stated.cells.map((cell, at) => {
    const own = result.cells?.[at];
    const { extract, detail } = own ? byTodaysMethod(own) : {};
    const outcome = { ...cell, ...(detail && cellOutcomeOf(detail)) };
    return {
      ...outcome,
      hardware: extract?.hardware.lab_key ?? null,
      detail: outcome.status === 'completed' ? detail : undefined,
    };
  });
  const cells = judged.map((own) => {
    const { hardware, detail, ...cell } = own;
    return { ...cell, figures: figuresOfCell(own, judged, hardware) };
  });
  const experiment = { ...stated, cells, ...compareCells(judged, stated.design) };
  const differences = differencesBetween(judgementsOfExperiment(stated), judgementsOfExperiment(experiment));
  return amended({ ...result, experiment }, { method: { differences } });
}

/** Its verdicts and its capacity are figures, which the verifier has checked. Findings and sentences are made anew. */
function withLoad(result: Verified, stated: LoadTest): Verified {
  const load = { ...stated, analysis: analyseLoad(stated.record) };
  return amended({ ...result, load }, { method: { differences: findingDifferences(stated, load) } });
}

/** The result with today's judgements in the place of its own, and a list of where they differ. */
export function byTodaysMethod(result: Verified): Verified {
  const { path, verification, extract, detail, experiment, cells = [result] } = result;
  // A private run was judged by today's method when it was read.
  if (verification.arithmetic.status !== 'passed' || verification.kind === 'run') return result;
  if (result.load) return withLoad(result, result.load);
  const tasks = cells
    .flatMap((own) => own?.extract?.repetitions ?? [])
    .reduce((sum, { outcomes }) => sum + outcomes.length, 0);
  return withinTimeForSize(path, tasks * BYTES_PER_TASK, () => {
    if (experiment) return withCells(result, experiment);
    if (!extract) return result;
    return detail ? withDetail(result, extract, detail) : bare(result, extract);
  });
}
