import { existsSync } from 'node:fs';
import { LabError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { parseJson } from '../../files/json.ts';
import { isObject, type JsonObject } from '../../files/json-object.ts';
import { readText } from '../../files/text.ts';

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
  return existsSync(path) ? readText(path, LIMITS.checkpointJsonMib) : undefined;
}

export function parseObject(text: string, path: string): JsonObject {
  const value = parseJson(text, path);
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
