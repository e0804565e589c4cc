import { resolve } from 'node:path';
import { canonicalDigest } from '../files/json.ts';
import { readYaml } from '../files/yaml.ts';
import { LabError } from '../format/errors.ts';
import type { WorkloadDefinition } from '../format/generated/workload.ts';
import validateWorkload from '../format/generated/workload.validate.js';
import { suggest } from '../format/nearest.ts';
import { bundledWorkloads } from './bundled.ts';
import { promptTask } from './prompt-task.ts';
import { withFilesInlined } from './referenced-files.ts';
import type { Task } from './task.ts';

export interface Workload {
  definition: WorkloadDefinition;
  digest: string;
  bundled: boolean;
  tasks: Task[];
}

async function locate(reference: string, folder: string): Promise<{ file: string; bundled: boolean }> {
  const all = await bundledWorkloads();
  const found = all.findLast(({ id, version }) => reference === id || reference === `${id}@${version}`);
  if (found) return { file: found.file, bundled: true };
  if (/[/\\]|\.(ya?ml|json|txt)$/i.test(reference)) {
    return { file: folder === '.' ? reference : resolve(folder, reference), bundled: false };
  }
  const names = reference.includes('@') ? all.map(({ id, version }) => `${id}@${version}`) : all.map(({ id }) => id);
  throw new LabError(
    'bad_workload',
    `No bundled workload is named "${reference}".`,
    `${suggest(reference, [...new Set(names)])} For a file of your own, give its path, such as ./${reference}.yaml.`,
  );
}

/** Loads a bundled workload by `id` or `id@version`, or a file, which is looked for from `folder`. */
export async function loadWorkload(reference: string, folder = '.'): Promise<Workload> {
  const { file, bundled } = await locate(reference, folder);
  const yaml = await readYaml<WorkloadDefinition>(file, validateWorkload, 'bad_workload');
  const definition = await withFilesInlined(file, yaml);

  const tasks = new Map<string, Task>();
  for (const [index, task] of definition.tasks.entries()) {
    const at = ['tasks', index];
    if (tasks.has(task.id)) throw yaml.errorAt([...at, 'id'], `repeats "${task.id}"`, 'Give each task its own id.');
    tasks.set(task.id, await promptTask(task, definition, (path, ...rest) => yaml.errorAt([...at, ...path], ...rest)));
  }
  return { definition, digest: canonicalDigest(definition), bundled, tasks: [...tasks.values()] };
}
