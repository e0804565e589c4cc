import type { Lengths } from '../../analysis/lengths.ts';
import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import type { Accuracy, RepetitionValue, Summary } from '../../record/generated/detail.ts';
import type { Experiment, ExperimentCell } from '../../record/generated/experiment.ts';
import { RELEASED_WORKLOADS } from '../../record/released-workloads.ts';
import type { Verification } from '../../verify/answers.ts';
import { SUITE } from '../../workloads/suite.ts';
import type { DeclaredFigure } from './declared.ts';

export const AXES = ['hardware', 'runtime', 'model', 'quantization'] as const;
export type Axis = (typeof AXES)[number];

/** The caution of a row whose figures include repetitions that other work disturbed. */
export const BUSY_HOST = 'busy host';

export type Clock = 'runtime' | 'client' | 'mixed';

/** One metric of one row. */
export interface Figure {
  value: number;
  unit: string;
  direction: Summary['direction'];
  /** False if the lab's clock contradicts the runtime's. It is shown, and gets no ratio and no headline. */
  supported: boolean;
  /** Ours are medians over the included repetitions. An import may have only what its source computed. */
  statistic: 'median' | 'mean' | 'unstated';
  /** Null where the source lists no repetitions. */
  n: number | null;
  min: number | null;
  max: number | null;
  stdev: number | null;
  /** Who timed it, for a rate. */
  clock: Clock | null;
  /** What was measured, for power, energy and memory. Only figures of one scope have a ratio. */
  scope?: string;
  drift: Summary['drift'];
  /** `slot` is a repetition's place in the order of running, among all the arms of an experiment. */
  values: (RepetitionValue & { slot: number })[];
}

/** Rows that differ in any of these measured different things. Null is unknown. */
export interface Conditions {
  weights: string | null;
  workload: string | null;
  context: string | null;
  concurrency: string | null;
  cache: string | null;
  offload: string | null;
  sampling: string | null;
  output_limit: string | null;
}

/** What `aiglab quality` found of a row's weights. */
export interface RowQuality {
  /** In nats. `low` and `high` are the mean's 95% interval. */
  kl: { mean: number; low: number | null; high: number | null; p99: number | null };
  /** From 0 to 1. */
  same_top: number;
  perplexity: number;
  /** These weights are the reference itself, so their divergence is 0 by definition. */
  is_reference: boolean;
  reference: { digest: string | null; label: string };
  text: string;
  tokens: number;
  /** The id of the quality result. */
  source: string;
}

/** A row's place in an experiment. */
export interface CellPlace {
  /** Shared by the cells of one experiment, which all ran on one machine. */
  session: string;
  /** Shared by the cells that differ only in depth. */
  configuration: string;
  /** Among the cells, in the order in which they were given. */
  position: number;
  /** Its values on the axes of the matrix that have no field in a row. */
  axes: Record<string, string>;
}

/** One case of one run or import. Rows are never pooled. */
export interface Row extends Record<Axis, string | null> {
  /** The id of its `Source`. */
  source: string;
  imported: boolean;
  status: ExperimentCell['status'] | 'crashed' | 'unread';
  runtime_version: string | null;
  /** When it started, in UTC. Only the day where the file has no more, and null for an import. */
  date: string | null;
  /** The kernel, the GPU's driver and the digest of the runtime's binary, as far as they are known. */
  software: Record<string, string>;
  /** Of the weights on disk. */
  size_bytes: number | null;
  case: string | null;
  depth: number | null;
  /** Tokens in the context when generation starts. */
  prompt_tokens: number | null;
  /** Null for an import, whose cases are named for their lengths. */
  lengths: Lengths | null;
  experiment: string | null;
  variant: string | null;
  /** Its place in an experiment's matrix, depth aside. */
  point: string | null;
  cell: CellPlace | null;
  /** Shared by the arms of one A/B, which only their pairs may compare. */
  pairing: string | null;
  conditions: Conditions;
  /** How it was tuned, as far as is known. A difference here is named, and still has a ratio. */
  settings: Record<string, string>;
  /** The fields that the user asked to see, or to vary. */
  shown?: Record<string, string | null>;
  /** By metric id, built in or declared. */
  figures: Record<string, Figure>;
  /** Only where prompts came from a cache: the first token and the prefill of the requests that did not, if any. */
  cold?: Record<string, Figure>;
  /** Why a figure that a configuration shows is unknown, where the run says. */
  absences?: Record<string, string>;
  /** Null where no task has a checker. */
  tasks: Accuracy | null;
  /** Present if a quality result among the inputs is of these weights. */
  quality?: RowQuality;
  confidence: string | null;
  /** False if an identity check says that something else was measured. */
  is_sound: boolean;
  /** What a reader of this row alone must know, in a few words each. */
  cautions: string[];
}

/** A run, an extract, an import or a quality result: where rows and their figures came from. */
export interface Source {
  id: string;
  path: string;
  kind: 'run' | 'extract' | 'import' | 'quality';
  /** Null for another tool's file, which was imported on the way. */
  verification: Verification | null;
  /** Its provenance, by label. */
  facts: Record<string, string>;
  checks: Record<string, { ok: boolean | null; ok_reason?: string }>;
  warnings: string[];
  declared?: DeclaredFigure[];
  /** Only for a report. By the id of a sampled metric: seconds of running, and the value. */
  series?: Record<string, [number, number][]>;
}

/** An experiment's verdicts, or those of an imported A/B. */
export interface Judgement extends Pick<Experiment, 'id' | 'design' | 'comparisons' | 'accuracy' | 'outputs'> {
  imported: boolean;
}

export interface SourceRows {
  source: Source;
  rows: Row[];
  machine?: { key: string; isBare: boolean };
}

export const NO_CONDITIONS: Conditions = {
  weights: null,
  workload: null,
  context: null,
  concurrency: null,
  cache: null,
  offload: null,
  sampling: null,
  output_limit: null,
};

export const CONDITION_NAMES = Object.keys(NO_CONDITIONS) as (keyof Conditions)[];

export function rowOf(source: string, known: Partial<Row>): Row {
  return {
    source,
    imported: false,
    status: 'completed',
    hardware: null,
    runtime: null,
    runtime_version: null,
    date: null,
    software: {},
    model: null,
    quantization: null,
    size_bytes: null,
    case: null,
    depth: null,
    prompt_tokens: null,
    lengths: null,
    experiment: null,
    variant: null,
    point: null,
    cell: null,
    pairing: null,
    conditions: NO_CONDITIONS,
    settings: {},
    figures: {},
    tasks: null,
    confidence: null,
    is_sound: true,
    cautions: [],
    ...known,
  };
}

/** The values that are known, as text. */
export function knownTexts(
  values: Record<string, string | number | boolean | null | undefined>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) => ((value ?? '') === '' ? [] : [[key, String(value)]])),
  );
}

const SUITES = RELEASED_WORKLOADS.flatMap(({ id, version, digest }) =>
  id === SUITE.id ? `${id} ${version} sha256:${digest}` : [],
);

export function isOfSuite({ conditions, imported }: Row): boolean {
  return !imported && SUITES.includes(conditions.workload ?? '');
}

/** What a configuration was given to do: a case at a depth. */
export function testKey(row: Row): string {
  return `${row.depth ?? 0} ${row.case ?? ''}`;
}

/** Rows are compared only with those that did the same piece of work. */
export function workOf(row: Row): string | null {
  // The suite is the same work in any experiment, and outside of one.
  if (isOfSuite(row)) return joined([row.point, `depth ${row.depth ?? 0}`], ', ');
  return joined([row.experiment, joined([row.case, row.point, row.depth && `depth ${row.depth}`], ', ')], ': ');
}

export function groupByWork<T extends Row>(rows: readonly T[]): [T, ...T[]][] {
  return groupBy(rows, (row) => workOf(row) ?? '');
}

export function completedRows<T extends Row>(rows: readonly T[]): T[] {
  return rows.filter(({ status }) => status === 'completed');
}

export const varies = (rows: readonly Row[], read: (row: Row) => unknown): boolean => new Set(rows.map(read)).size > 1;
