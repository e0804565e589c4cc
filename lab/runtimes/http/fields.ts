import { isObject, type JsonObject } from '../../files/json-object.ts';

// A server's JSON may have any shape. These read it, and give null or nothing for what is not as expected.

export function listOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function textOf(value: unknown): string | null {
  return typeof value === 'string' && value !== '' ? value : null;
}

export function amountOf(value: unknown): number | null {
  return typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : null;
}

export function countOf(value: unknown): number | null {
  return Number.isSafeInteger(value) ? amountOf(value) : null;
}

/** For a size, of which servers write 0 or -1 when they mean "not set". */
export function sizeOf(value: unknown): number | null {
  return countOf(typeof value === 'string' ? Number(value) : value) || null;
}
