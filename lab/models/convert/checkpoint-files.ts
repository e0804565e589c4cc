import { readFile } from 'node:fs/promises';
import { LabError, messageOf, systemCodeOf } from '../../format/errors.ts';
import { isObject, type JsonObject } from '../json.ts';

export function brokenCheckpoint(path: string, cause: string): LabError {
  return new LabError('bad_model', `${path} ${cause}.`, 'Get the checkpoint again, or use a GGUF of this model.');
}

export function cannotConvert(what: string): LabError {
  return new LabError(
    'unsupported_model',
    `aiglab cannot convert a model with ${what}.`,
    "Pull a repository of GGUF files of this model, or convert it with llama.cpp's convert_hf_to_gguf.py.",
  );
}

export async function readOptionalText(path: string): Promise<string | undefined> {
  try {
    return (await readFile(path, 'utf8')).replace(/^\uFEFF/, '');
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return undefined;
    throw brokenCheckpoint(path, `cannot be read (${messageOf(error)})`);
  }
}

export function parseObject(text: string, path: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw brokenCheckpoint(path, `is not valid JSON (${messageOf(error)})`);
  }
  if (!isObject(value)) throw brokenCheckpoint(path, 'does not hold a JSON object');
  return value;
}

export async function readOptionalObject(path: string): Promise<JsonObject | undefined> {
  const text = await readOptionalText(path);
  return text === undefined ? undefined : parseObject(text, path);
}

export async function readObject(path: string): Promise<JsonObject> {
  const object = await readOptionalObject(path);
  if (object === undefined) throw brokenCheckpoint(path, 'is missing');
  return object;
}
