import { axesLabel } from '../../analysis/experiment.ts';
import { METRICS } from '../../analysis/metrics.ts';
import { groupBy } from '../../base/group.ts';
import type { Experiment, ExperimentCell } from '../../record/generated/experiment.ts';
import { shortDigests } from '../names.ts';
import { type Figure, knownTexts, type Row, rowOf } from './row.ts';

/** The runtime, the model and its quantisation have columns of their own, so that rows can be compared across them. */
function placeOf(
  { id, design, cells, started_at }: Experiment,
  { variant, axes }: ExperimentCell,
  position: number,
): Partial<Row> {
  const { depth, ...others } = axes;
  const { runtime, model, quant, ...rest } = others;
  const session = `${id} ${started_at}`;
  return {
    experiment: id,
    variant: cells.some((cell) => cell.variant !== variant) ? variant : null,
    point: axesLabel(rest) || null,
    cell: { session, configuration: JSON.stringify([session, variant, others]), position, axes: knownTexts(rest) },
    pairing: design.baseline === null ? null : session,
    ...(typeof depth === 'number' && { depth }),
  };
}

/** Cells that share a deep prompt read it once, and the experiment knows that request's time for them all. */
function withSharedColdTime(row: Row, { figures }: ExperimentCell): Row {
  const value = figures?.cold_ttft_ms;
  if (!row.cold || row.cold.ttft_ms || row.case !== null || !value) return row;
  const { unit, direction } = METRICS.ttft_ms;
  const once = { n: 1, min: value, max: value, stdev: null, clock: null, drift: null, values: [] };
  const ttft_ms: Figure = { value, unit, direction, supported: true, statistic: 'median', ...once };
  return { ...row, cold: { ...row.cold, ttft_ms } };
}

/** A cell without a run has only its axes, so it takes the names that the runs of the same model give. */
function namesOf({ axes, variant }: ExperimentCell, ran: [ExperimentCell, Row][]): Partial<Row> {
  const ofModel = ran.filter(([cell]) => cell.variant === variant && cell.axes.model === axes.model);
  const [, same] = ofModel.find(([cell]) => cell.axes.quant === axes.quant) ?? [];
  const { runtime = null, model = null, quant = null } = knownTexts(axes);
  return {
    runtime: runtime ?? ran.find(([cell]) => cell.variant === variant)?.[1].runtime ?? null,
    model: ofModel[0]?.[1].model ?? model,
    quantization: quant ?? same?.quantization ?? null,
  };
}

/** Files that were set against each other on purpose are different models, even if their headers agree. */
function withDistinctModels(rows: Row[]): Row[] {
  const keyOf = ({ cell, model, quantization }: Row): string => JSON.stringify([cell?.session, model, quantization]);
  const weighed = rows.filter(({ cell, pairing, conditions }) => cell && !pairing && conditions.weights);
  const alike = groupBy(weighed, keyOf).filter(
    (own) => new Set(own.map(({ conditions }) => conditions.weights)).size > 1,
  );
  const ambiguous = new Set(alike.flat());
  return rows.map((row) =>
    ambiguous.has(row)
      ? { ...row, model: `${row.model ?? 'model'} ${shortDigests(row.conditions.weights ?? '')}` }
      : row,
  );
}

/** Tells each run's rows which cell they are, and adds a row for each cell that has no run: it was not passed. */
export function withExperiments(rows: readonly Row[], experiments: readonly Experiment[]): Row[] {
  const firstRows = new Map(rows.toReversed().map((row) => [row.source, row]));
  const places = new Map<string, [ExperimentCell, Partial<Row>]>();
  const missing: Row[] = [];
  for (const experiment of experiments) {
    const ran = experiment.cells.flatMap((cell): [ExperimentCell, Row][] => {
      const row = cell.run && firstRows.get(cell.run.run_id);
      return row ? [[cell, row]] : [];
    });
    for (const [position, cell] of experiment.cells.entries()) {
      const place = { ...placeOf(experiment, cell, position), status: cell.status };
      const outcome = cell.status === 'completed' ? place : { ...place, cautions: [cell.reason ?? cell.status] };
      if (cell.run) places.set(cell.run.run_id, [cell, outcome]);
      else missing.push(rowOf(experiment.id, { ...namesOf(cell, ran), ...outcome }));
    }
  }
  const placed = rows.map((row) => {
    const [cell, place] = places.get(row.source) ?? [];
    return cell ? withSharedColdTime({ ...row, ...place }, cell) : row;
  });
  return inOrderGiven([...withDistinctModels(placed), ...missing]);
}

/** Runs are found by name, and those of one second in any order. An experiment's rows take its cells' order, in the places that they had. */
function inOrderGiven(rows: Row[]): Row[] {
  const sessions = groupBy(rows, ({ cell }) => cell?.session ?? '');
  const queues = new Map(
    sessions.map((own) => [
      own[0].cell?.session,
      own.toSorted((a, b) => (a.cell?.position ?? 0) - (b.cell?.position ?? 0)).reverse(),
    ]),
  );
  return rows.map((row) => queues.get(row.cell?.session)?.pop() ?? row);
}
