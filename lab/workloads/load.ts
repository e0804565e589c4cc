import { resolve } from 'node:path';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { suggest } from '../base/suggest.ts';
import { canonicalDigest } from '../files/json.ts';
import { formatPath } from '../files/schema.ts';
import { readYaml } from '../files/yaml.ts';
import type { WorkloadDefinition } from '../record/generated/workload.ts';
import validateWorkload from '../record/generated/workload.validate.js';
import { bundledWorkloads } from './bundled.ts';
import { type ErrorAt, errorsUnder } from './checkers/checker.ts';
import type { CheckerPlugin } from './checkers/plugin.ts';
import { createTask } from './create-task.ts';
import { holdsPrompts, PROMPT_FILE } from './dataset/file-kind.ts';
import { estimateCharacters } from './filler/fit.ts';
import { prose } from './filler/prose.ts';
import { type InlinedDefinition, type InlinedWorkload, withFilesInlined } from './referenced-files.ts';
import { createSearch } from './search.ts';
import { withSizes } from './sizes.ts';
import type { Task } from './task.ts';
import { createToolbox } from './tools/toolbox.ts';

export interface Workload extends InlinedWorkload {
  digest: string;
  bundled: boolean;
  tasks: Task[];
}

/** The id for any file of prompts. A workload's id is published, so it must not come from the file's name. */
const OWN_PROMPTS = { id: 'own-prompts', version: '1.0.0' };

async function locate(reference: string, folder: string): Promise<{ file: string; bundled: boolean; sizes?: string }> {
  const all = await bundledWorkloads();
  const [, name = '', sizes] = /^([^:]*)(?::(.*))?$/s.exec(reference) ?? [];
  const found = all.findLast(({ id, version }) => name === id || name === `${id}@${version}`);
  if (found) return { file: found.file, bundled: true, sizes };
  if (/[/\\]|\.(ya?ml|json|txt)$/i.test(reference) || PROMPT_FILE.test(reference)) {
    return { file: folder === '.' ? reference : resolve(folder, reference), bundled: false };
  }
  const names = name.includes('@') ? all.map(({ id, version }) => `${id}@${version}`) : all.map(({ id }) => id);
  throw new LabError(
    'bad_workload',
    `No bundled workload is named "${name}".`,
    `${suggest(name, [...new Set(names)])} For a file of your own, give its path, such as ./${name}.yaml.`,
  );
}

async function readDefinition(file: string): Promise<InlinedWorkload & { errorAt: ErrorAt }> {
  if (await holdsPrompts(file)) {
    const { readDataset } = await import('./dataset/read.ts');
    const { datasetWorkload } = await import('./dataset/dataset.ts');
    return {
      ...datasetWorkload(await readDataset(file), {}, OWN_PROMPTS),
      errorAt: (_, problem, remedy) => new LabError('bad_workload', `${file}: a row ${problem}.`, remedy),
    };
  }
  const yaml = await readYaml<WorkloadDefinition>(file, validateWorkload, 'bad_workload');
  return { ...(await withFilesInlined(file, yaml)), errorAt: yaml.errorAt };
}

async function tasksOf(
  workload: InlinedDefinition,
  checkers: readonly CheckerPlugin[],
  errorAt: ErrorAt,
): Promise<Task[]> {
  const filler = workload.tasks
    .flatMap((task) => [
      task.tokens ? 0 : task.prompt_tokens,
      ...(task.follow_ups ?? []).map((own) => own.insert_tokens),
    ])
    .reduce((sum: number, tokens = 0) => sum + tokens, 0);
  if (filler > LIMITS.fillerTokens)
    throw errorAt(
      ['tasks'],
      `ask for ${filler} prompt_tokens in all, and the limit is ${LIMITS.fillerTokens}`,
      'Split them.',
    );
  const toolbox = workload.tools && (await createToolbox(workload.tools, errorsUnder(errorAt, 'tools')));
  const sharedPrefix = prose(`${workload.seed ?? 0} shared`, estimateCharacters(workload.shared_prefix_tokens ?? 0));
  const parts = { workload, toolbox, checkers, sharedPrefix, search: workload.corpus && createSearch(workload.corpus) };
  const tasks = new Map<string, Task>();
  for (const [index, task] of workload.tasks.entries()) {
    const errorInTask = errorsUnder(errorAt, 'tasks', index);
    if (tasks.has(task.id)) throw errorInTask(['id'], `repeats "${task.id}"`, 'Give each task its own id.');
    tasks.set(task.id, await createTask(task, parts, errorInTask));
  }
  return [...tasks.values()];
}

/** The tasks of a stored definition, which ask the same as they did and check no answer. No file is opened. */
export function uncheckedTasksOf({ tasks = [], ...definition }: WorkloadDefinition): Promise<Task[]> {
  const unchecked = tasks.map(({ check, follow_ups, ...task }) => ({
    ...task,
    ...(follow_ups && { follow_ups: follow_ups.map(({ check, ...turn }) => turn) }),
  }));
  const errorAt: ErrorAt = (path, problem, remedy) =>
    new LabError('bad_workload', `The stored workload's ${path.join('.')} ${problem}.`, remedy);
  return tasksOf({ ...definition, tasks: unchecked }, [], errorAt);
}

/**
 * Loads a bundled workload by `id` or `id@version`, with `:SIZE,...` for other prompt sizes, or else a workload file
 * or a file of prompts, whose path is relative to `folder`.
 */
export async function loadWorkload(
  reference: string,
  folder = '.',
  checkers: readonly CheckerPlugin[] = [],
): Promise<Workload> {
  const { file, bundled, sizes } = await locate(reference, folder);
  const { definition: written, errorAt, ...origin } = await readDefinition(file);
  const definition = sizes === undefined ? written : withSizes(written, sizes);
  return {
    ...origin,
    definition,
    digest: canonicalDigest(definition),
    bundled,
    tasks: await tasksOf(definition, checkers, errorAt),
  };
}

/** A workload that the lab made from flags, of its own text alone or from `base`. */
export async function derivedWorkload(
  definition: InlinedDefinition,
  base: Pick<Workload, 'bundled' | 'dataset'> = { bundled: true },
  checkers: readonly CheckerPlugin[] = [],
): Promise<Workload> {
  const errorAt: ErrorAt = (path, problem, remedy) =>
    new LabError('bad_usage', `With these lengths, ${formatPath(path)} of ${definition.id} ${problem}.`, remedy);
  return {
    ...base,
    definition,
    digest: canonicalDigest(definition),
    tasks: await tasksOf(definition, checkers, errorAt),
  };
}
