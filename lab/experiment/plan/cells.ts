import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { cellLabel } from '../../analysis/experiment.ts';
import { LabError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import type { Path } from '../../files/schema.ts';
import type { YamlFile } from '../../files/yaml.ts';
import { resolveCell } from '../../measure/plan/cell.ts';
import type { Cell } from '../../measure/plan/plan.ts';
import { chooseCacheOfPromptFile } from '../../measure/plan/prompt-file-cache.ts';
import { resolveSampling } from '../../measure/plan/sampling.ts';
import type { NameFilter } from '../../record/allowlist/names.ts';
import type { Axes } from '../../record/generated/experiment.ts';
import type { ExperimentDefinition, Variant } from '../../record/generated/experiment-definition.ts';
import type { Settings } from '../../record/generated/settings.ts';
import { adapterOf, settingsOf } from '../../runtimes/registry.ts';
import type { CheckerPlugin } from '../../workloads/checkers/plugin.ts';
import { loadWorkload } from '../../workloads/load.ts';
import { type Worktree, worktreeOf } from '../commits/worktree.ts';
import { type Point, pointsOf } from './points.ts';
import { anchored, layered, repetitionsAtDepth, sharedSettings, withoutIdleSettings } from './settings.ts';

export interface PlannedCell extends Cell {
  variant: string;
  axes: Axes;
  isSkipped: boolean;
  worktree: Worktree | undefined;
}

type Source = YamlFile<ExperimentDefinition>;

const ONLY_VARIANT = 'default';

function isSkipped({ value }: Source, variant: string, point: Point): boolean {
  const facts: Record<string, unknown> = { ...point.settings, variant };
  return (value.skip ?? []).some((rule) =>
    Object.entries(rule).every(([key, wanted]) => isDeepStrictEqual(facts[key], wanted)),
  );
}

function checkStructure({ value, errorAt }: Source): void {
  const { variants = {}, matrix = {}, skip = [] } = value;
  for (const [name, settings] of Object.entries(variants)) {
    const twice = Object.keys(settings).find((key) => key in matrix && key !== 'env');
    if (twice) throw errorAt(['variants', name, twice], 'is in the matrix too', 'Keep it in one of the two places.');
  }
  const choices: Record<string, unknown[]> = { ...matrix, variant: Object.keys(variants) };
  for (const [at, rule] of skip.entries()) {
    for (const [key, wanted] of Object.entries(rule)) {
      const values = Object.hasOwn(choices, key) ? choices[key] : undefined;
      if (!values) throw errorAt(['skip', at, key], 'is not in the matrix', suggest(key, Object.keys(choices)));
      if (!values.some((known) => isDeepStrictEqual(known, wanted))) {
        throw errorAt(['skip', at, key], 'matches no cell', suggest(String(wanted), values.map(String)));
      }
    }
  }
}

/** Runs `work`, and blames any `LabError` of it on the line at `path`. */
async function checkedAt<T>({ errorAt }: Source, path: Path, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof LabError ? errorAt(path, `cannot be used. ${error.message}`, error.remedy) : error;
  }
}

/** Finds what can be wrong with a cell's settings without starting anything, and names the line. */
async function checkSettings(source: Source, variant: string, settings: Settings): Promise<void> {
  const { value, errorAt } = source;
  const placeOf = (key: keyof Settings): Path => {
    if (value.matrix && key in value.matrix) return ['matrix', key];
    return value.variants?.[variant]?.[key] === undefined ? [key] : ['variants', variant, key];
  };
  const own = value.variants ? ['variants', variant] : [];
  if (!settings.runtime)
    throw errorAt([...own, 'runtime'], 'is missing', 'Name one at the top, in each variant or in the matrix.');
  await checkedAt(source, placeOf('sampling'), () => resolveSampling(settings, value.profiles));
  for (const [key, { whenMissing, check }] of settingsOf(adapterOf(settings.runtime))) {
    if (whenMissing && settings[key] === undefined) throw errorAt([...own, key], 'is missing', whenMissing);
    await checkedAt(source, placeOf(key), () => check?.(settings));
  }
}

async function worktreesByVariant(source: Source, folder: string): Promise<Map<string, Worktree>> {
  const { variants = {}, repository = '.', build: usual } = source.value;
  const worktrees = new Map<string, Worktree>();
  for (const [name, { ref, build }] of Object.entries(variants)) {
    const find = (own: string): Promise<Worktree> => worktreeOf(resolve(folder, repository), own, build ?? usual);
    if (ref !== undefined) worktrees.set(name, await checkedAt(source, ['variants', name, 'ref'], () => find(ref)));
    else if (build)
      throw source.errorAt(['variants', name, 'build'], 'has no ref to build', 'Add one, such as ref: main.');
  }
  if (usual && worktrees.size === 0)
    throw source.errorAt(['build'], 'has no ref to build', 'Give a variant a ref, or use the file with aiglab bisect.');
  return worktrees;
}

/** The cells of each point of the matrix, in the order of the variants. */
export async function cellsByPoint(
  source: Source,
  folder: string,
  pairs: number,
  names: NameFilter,
  checkers?: readonly CheckerPlugin[],
): Promise<PlannedCell[][]> {
  const definition = source.value;
  const points = await pointsOf(source, folder, names);
  checkStructure(source);
  const workload = await checkedAt(source, ['workload'], () => loadWorkload(definition.workload, folder, checkers));
  const worktrees = await worktreesByVariant(source, folder);
  const rows: PlannedCell[][] = [];
  for (const point of points) {
    const row: PlannedCell[] = [];
    for (const [name, { ref, build, ...own }] of Object.entries<Variant>(
      definition.variants ?? { [ONLY_VARIANT]: {} },
    )) {
      const worktree = worktrees.get(name);
      const all = layered([
        sharedSettings(definition),
        own,
        point.settings,
        worktree ? { labels: { commit: worktree.commit } } : {},
      ]);
      if (worktree && !all.command)
        throw source.errorAt(
          ['variants', name, 'ref'],
          'has no command to run what is built',
          'Give one, such as command: [./build/engine].',
        );
      const given = anchored(withoutIdleSettings(all), folder, worktree?.folder);
      await checkSettings(source, name, given);
      const depth = pairs > 0 ? (point.settings.depth ?? definition.depth) : given.depth;
      const repetitions = repetitionsAtDepth(definition, depth) ?? (pairs || given.repetitions);
      const place = { variant: names.id(name), axes: point.axes };
      const cache = definition.cache ?? (pairs === 0 && given.depth !== undefined ? 'warm' : undefined);
      const cell = resolveCell(
        cellLabel(place),
        { ...given, ...(repetitions && { repetitions }) },
        workload,
        definition.profiles,
      );
      row.push({ ...cell, ...place, ...(cache && { cache }), worktree, isSkipped: isSkipped(source, name, point) });
    }
    rows.push(row);
  }
  chooseCacheOfPromptFile(rows.flat());
  return rows;
}
