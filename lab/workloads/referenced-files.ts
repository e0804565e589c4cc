import { dirname, resolve } from 'node:path';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { parseJson } from '../files/json.ts';
import { isObject } from '../files/json-object.ts';
import type { Path } from '../files/schema.ts';
import { readText } from '../files/text.ts';
import type { YamlFile } from '../files/yaml.ts';
import type { DocumentDefinition, TaskDefinition, WorkloadDefinition } from '../record/generated/workload.ts';
import type { DatasetSummary } from './dataset/summary.ts';
import { parseTokenIds } from './token-ids.ts';

/** A workload whose files have been read into it, so that it lists all its tasks. */
export type InlinedDefinition = WorkloadDefinition & { tasks: TaskDefinition[] };

export interface InlinedWorkload {
  definition: InlinedDefinition;
  /** Present if the tasks come from a file of prompts. */
  dataset?: DatasetSummary;
  /** Nobody asked for the warm cache that the definition of this file of prompts has, so a plan may make it cold. */
  isWarmByDefault?: boolean;
}

/**
 * Replaces the name of every file that a workload refers to with its content. The result is what the digest
 * covers and what a run seals, so neither depends on where the files are or how they were saved.
 */
export async function withFilesInlined(file: string, yaml: YamlFile<WorkloadDefinition>): Promise<InlinedWorkload> {
  let characters = 0;
  function count(length: number): void {
    characters += length;
    if (characters <= LIMITS.workloadTextMib * 2 ** 20) return;
    const message = `With it, the workload's files have more than ${LIMITS.workloadTextMib} MiB.`;
    throw new LabError('bad_workload', message, 'Split the workload.');
  }

  async function open<T>(at: Path, name: string, use: (path: string) => Promise<T>): Promise<T> {
    try {
      return await use(resolve(dirname(file), name));
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      throw yaml.errorAt(at, `names a file that cannot be used. ${error.message}`, error.remedy);
    }
  }

  const read = <T>(at: Path, name: string, parse: (text: string, path: string) => T): Promise<T> =>
    open(at, name, async (path) => {
      const text = await readText(path, LIMITS.workloadTextMib);
      count(text.length);
      return parse(text, path);
    });

  const conflict = (at: Path, other: string): Error =>
    yaml.errorAt(at, `stands beside ${other}`, 'Keep one of the two.');

  async function readProse(at: Path, name: string): Promise<string> {
    // Editors add or remove a final line end on their own, and that must not change the digest.
    const text = await read(at, name, (whole) => whole.replace(/(?<!\n)\n+$/, ''));
    if (text.trim() === '') throw yaml.errorAt(at, 'names an empty file', 'Write the text in it.');
    return text;
  }

  async function inline({ prompt_file, tokens_file, ...task }: TaskDefinition, at: Path): Promise<TaskDefinition> {
    if (prompt_file !== undefined) {
      const where = [...at, 'prompt_file'];
      if (task.prompt !== undefined) throw conflict(where, 'a prompt');
      task.prompt = await readProse(where, prompt_file);
    }
    if (tokens_file !== undefined) {
      const where = [...at, 'tokens_file'];
      if (task.tokens) throw conflict(where, 'tokens');
      task.tokens = await read(where, tokens_file, parseTokenIds);
    }
    if (task.check?.json?.schema_file !== undefined) {
      const where = [...at, 'check', 'json', 'schema_file'];
      const { schema_file, ...json } = task.check.json;
      if (json.schema) throw conflict(where, 'a schema');
      const schema = await read(where, schema_file, parseJson);
      if (!isObject(schema)) {
        throw yaml.errorAt(where, 'names a file that holds no JSON Schema', 'A schema is a JSON object.');
      }
      task.check = { ...task.check, json: { ...json, schema } };
    }
    return task;
  }

  async function inlineDocument(
    { file: name, ...document }: DocumentDefinition,
    at: Path,
  ): Promise<DocumentDefinition> {
    if ((name === undefined) === (document.text === undefined)) {
      throw yaml.errorAt(at, 'needs a text or a file', 'Give one of the two.');
    }
    return name === undefined ? document : { ...document, text: await readProse([...at, 'file'], name) };
  }

  const { dataset, tasks: written, ...definition } = yaml.value;
  if (definition.corpus) definition.corpus = await inlineEach(definition.corpus, 'corpus', inlineDocument);
  if (written && !dataset) return { definition: { ...definition, tasks: await inlineEach(written, 'tasks', inline) } };
  if (!dataset) throw yaml.errorAt(['tasks'], 'is missing', 'Give a list of tasks, or a dataset.');
  if (written) throw conflict(['dataset'], 'tasks');
  if (dataset.prompt !== undefined && dataset.template !== undefined) throw conflict(['dataset', 'template'], 'prompt');
  const { datasetWorkload } = await import('./dataset/dataset.ts');
  const { readDataset } = await import('./dataset/read.ts');
  return open(['dataset', 'file'], dataset.file, async (path) => {
    const table = await readDataset(path, dataset);
    count(table.characters);
    return datasetWorkload(table, dataset, definition);
  });
}

/** One at a time, as a long list would otherwise open more files than the system allows. */
async function inlineEach<T>(items: T[], key: string, inline: (item: T, at: Path) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (const [index, item] of items.entries()) results.push(await inline(item, [key, index]));
  return results;
}
