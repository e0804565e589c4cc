import type { JsonObject } from '../../files/json-object.ts';
import { brokenCheckpoint } from '../checkpoint/files.ts';

/** Far above any real model, and low enough that a wrong figure cannot exhaust memory. */
export const MAX_LAYERS = 1024;
export const MAX_EXPERTS = 1024;
export const MAX_HEADS = 1024;
export const MAX_WIDTH = 2 ** 21;

export type CountReader = (key: string, max: number, fallback?: number) => number;

export function positive(object: JsonObject, key: string, path: string, fallback?: number): number {
  const value = object[key] ?? fallback;
  if (typeof value !== 'number' || !(value > 0)) throw brokenCheckpoint(path, `lacks a positive ${key}`);
  return value;
}

export function countReader(config: JsonObject, path: string): CountReader {
  return (key, max, fallback) => {
    const value = positive(config, key, path, fallback);
    if (!Number.isInteger(value) || value > max) throw brokenCheckpoint(path, `has an impossible ${key}, ${value}`);
    return value;
  };
}
