import { dirname, resolve } from 'node:path';
import { LabError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { LIMITS } from '../../base/limits.ts';
import { seededRandom } from '../../base/random.ts';
import { readYaml, type YamlFile } from '../../files/yaml.ts';
import { type Cell, numbered, type Plan, processKey } from '../../measure/plan/plan.ts';
import { nameFilter, privateWords } from '../../record/allowlist/names.ts';
import type { Shard } from '../../record/generated/experiment.ts';
import type { ExperimentDefinition } from '../../record/generated/experiment-definition.ts';
import validateDefinition from '../../record/generated/experiment-definition.validate.js';
import type { StoredExperiment } from '../../record/generated/plan.ts';
import type { CheckerPlugin } from '../../workloads/checkers/plugin.ts';
import type { Worktree } from '../commits/worktree.ts';
import { cellsByPoint, type PlannedCell } from './cells.ts';
import { designOf, pairsOf } from './design.ts';
import { withLooks } from './looks.ts';
import { axesNotInterleaved, interleavedOrder, sweepOrder } from './order.ts';

/** A skipped cell is among the cells, and has no repetitions. */
export interface ExperimentPlan extends Plan {
  cells: (Cell & Required<Pick<Cell, 'variant' | 'axes'>>)[];
  experiment: StoredExperiment;
  /** By cell, for the variants that are git refs. */
  worktrees: Map<string, Worktree>;
}

/** In a sweep, the cells that share a deep prompt stay in one shard. Without one, each cell stands alone. */
function sweepGroups(rows: PlannedCell[][]): PlannedCell[][] {
  const byVariant = groupBy(rows.flat(), ({ variant }) => variant).flat();
  return groupBy(byVariant, (cell) => (cell.settings.depth ? `${processKey(cell)} ${cell.settings.depth}` : cell.id));
}

function requireShard({ index, count }: Shard): void {
  if (Number.isInteger(index) && Number.isInteger(count) && index >= 1 && index <= count) return;
  throw new LabError('bad_usage', `There is no shard ${index} of ${count}.`, 'Count shards from 1.');
}

function requireWithinLimits(cells: PlannedCell[], pairs: number, { errorAt }: YamlFile<unknown>): void {
  const remedy = 'Split the experiment into several files.';
  // In an A/B, an arm may be warmed up before each of its repetitions.
  const most = cells.reduce(
    (sum, { config: own }) => sum + own.repetitions + own.warmups * (pairs > 0 ? own.repetitions : 1),
    0,
  );
  if (most > LIMITS.experimentRepetitions)
    throw errorAt(
      [],
      `makes up to ${most} repetitions and warm-ups, and the limit is ${LIMITS.experimentRepetitions}`,
      remedy,
    );
  let characters = 0;
  for (const { workload } of cells) {
    characters += JSON.stringify(workload.definition).length;
    if (characters > LIMITS.experimentWorkloadsMib * 2 ** 20)
      throw errorAt(['workload'], `takes more than ${LIMITS.experimentWorkloadsMib} MiB, once for each cell`, remedy);
  }
}

export function readDefinition(file: string): Promise<YamlFile<ExperimentDefinition>> {
  return readYaml<ExperimentDefinition>(file, validateDefinition, 'bad_experiment');
}

/** Reads an experiment file into the plan of one shard. The order within a point is the same in any sharding. */
export async function planExperiment(
  file: string,
  shard: Shard | null = null,
  checkers?: readonly CheckerPlugin[],
  overrides?: Partial<ExperimentDefinition>,
): Promise<ExperimentPlan> {
  if (shard) requireShard(shard);
  const { value, errorAt } = await readDefinition(file);
  const source = { value: { ...value, ...overrides }, errorAt };
  const names = nameFilter(privateWords());
  const { pairs, isAuto } = pairsOf(source);
  const least = await cellsByPoint(source, dirname(resolve(file)), pairs, names, checkers);
  requireWithinLimits(least.flat(), pairs, source);
  const { rows, stopping } = isAuto ? withLooks(least, source.value) : { rows: least, stopping: undefined };
  const toRun = (cells: PlannedCell[]): PlannedCell[] => cells.filter(({ isSkipped }) => !isSkipped);
  const design = await designOf(source, toRun(rows.flat()), pairs > 0 ? (rows[0]?.[0]?.variant ?? null) : null, shard);

  const seed = rows[0]?.[0]?.config.sampling.seed ?? 0;
  const random = seededRandom(seed);
  const mostPairs = Math.max(...rows.flat().map(({ config }) => config.repetitions));
  const isOurs = (_: unknown, at: number): boolean => shard === null || at % shard.count === shard.index - 1;
  const cells = (pairs > 0 ? rows : sweepGroups(rows)).filter(isOurs).flat();
  const order =
    pairs > 0
      ? rows
          .map((arms, at) => interleavedOrder(toRun(arms), random, at * mostPairs))
          .filter(isOurs)
          .flat()
      : sweepOrder(toRun(cells));
  const schedule = pairs > 0 ? stopping && { stopping } : { not_interleaved: axesNotInterleaved(toRun(cells)) };
  return {
    seed,
    cells: cells.map(({ isSkipped, worktree, ...cell }) => cell),
    worktrees: new Map(cells.flatMap(({ id, worktree }) => (worktree ? [[id, worktree]] : []))),
    slots: numbered(order),
    experiment: { id: names.id(source.value.id), design: { ...design, ...schedule } },
  };
}
