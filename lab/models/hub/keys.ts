import type { RecordKey } from '../cache.ts';
import { DEFAULT_QUANT } from '../gguf/quantize.ts';
import { shardNames } from '../gguf/shards.ts';
import { hasQuant } from './choose.ts';
import type { HubReference } from './reference.ts';

/** Stands for the one GGUF of a repository, which is taken when no quantisation is named. */
const ONLY_FILE = '';

/** Where an earlier pull of this reference would be recorded. */
export function keysToFind({ repository, revision, quant, file }: HubReference): RecordKey[] {
  const selectors = file ? [shardNames(file)[0]] : quant ? [quant] : [DEFAULT_QUANT, ONLY_FILE];
  return selectors.map((selector) => [repository, revision, selector]);
}

/** A pull is also recorded under its commit and its file, so that naming it exactly needs no network either. */
export function keysToSave(reference: HubReference, commit: string, chosen: string | undefined): RecordKey[] {
  const { repository, revision, quant = DEFAULT_QUANT, file } = reference;
  const selectors = chosen === undefined ? [quant] : [chosen];
  if (chosen !== undefined && file === undefined) selectors.push(hasQuant(chosen, quant) ? quant : ONLY_FILE);
  return [...new Set([revision, commit])].flatMap((at) =>
    selectors.map((selector): RecordKey => [repository, at, selector]),
  );
}
