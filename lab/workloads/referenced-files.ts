import { dirname, resolve } from 'node:path';
import { parseJson } from '../files/json.ts';
import { readText } from '../files/text.ts';
import type { YamlFile } from '../files/yaml.ts';
import { LabError } from '../format/errors.ts';
import type { TaskDefinition, WorkloadDefinition } from '../format/generated/workload.ts';
import type { Path } from '../format/validate.ts';
import { parseTokenIds } from './token-ids.ts';

const LIMIT_MIB = 64;

/**
 * Puts the content of every file that a workload names in the place of its name. The result is what the digest
 * covers and what a run seals, so neither depends on where the files are or how they were saved.
 */
export async function withFilesInlined(file: string, yaml: YamlFile<WorkloadDefinition>): Promise<WorkloadDefinition> {
  async function read<T>(at: Path, name: string, parse: (text: string, path: string) => T): Promise<T> {
    const path = resolve(dirname(file), name);
    try {
      return parse(await readText(path, LIMIT_MIB), path);
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      throw yaml.errorAt(at, `names a file that cannot be used. ${error.message}`, error.remedy);
    }
  }

  async function inline({ prompt_file, tokens_file, ...task }: TaskDefinition, at: Path): Promise<TaskDefinition> {
    if (prompt_file !== undefined) {
      const where = [...at, 'prompt_file'];
      if (task.prompt !== undefined) throw yaml.errorAt(where, 'stands beside a prompt', 'Keep one of the two.');
      // Editors add and drop the final line end unasked.
      task.prompt = await read(where, prompt_file, (text) => text.replace(/\n+$/, ''));
      if (task.prompt === '') throw yaml.errorAt(where, 'names an empty file', 'Write the prompt in it.');
    }
    if (tokens_file !== undefined) {
      const where = [...at, 'tokens_file'];
      if (task.tokens) throw yaml.errorAt(where, 'stands beside tokens', 'Keep one of the two.');
      task.tokens = await read(where, tokens_file, parseTokenIds);
    }
    if (task.check?.json?.schema_file !== undefined) {
      const where = [...at, 'check', 'json', 'schema_file'];
      const { schema_file, ...json } = task.check.json;
      if (json.schema) throw yaml.errorAt(where, 'stands beside a schema', 'Keep one of the two.');
      const schema = await read(where, schema_file, parseJson);
      if (typeof schema !== 'object' || schema === null || Array.isArray(schema)) {
        throw yaml.errorAt(where, 'names a file that holds no JSON Schema', 'A schema is a JSON object.');
      }
      task.check = { ...task.check, json: { ...json, schema: { ...schema } } };
    }
    return task;
  }

  const tasks: TaskDefinition[] = [];
  for (const [index, task] of yaml.value.tasks.entries()) tasks.push(await inline(task, ['tasks', index]));
  return { ...yaml.value, tasks };
}
