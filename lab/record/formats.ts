import { NewerFormat } from '../base/errors.ts';
import { objectOf } from '../files/json-object.ts';
import { holds } from '../seal/folders.ts';
import type { Extract, ExtractRequest } from './generated/extract.ts';
import { RUN_FILES, VERSIONS } from './versions.ts';

/** The `schema` of each kind of file, without its number, and the highest number that is known here. */
const FORMATS = new Map([
  ['aig.public-measurement-extract', { kind: 'extract', newest: 1 }],
  ['aiglab.detail', { kind: 'detail', newest: VERSIONS.detail }],
  ['aiglab.experiment', { kind: 'experiment', newest: 1 }],
  ['aiglab.host', { kind: 'host', newest: 1 }],
  ['aiglab.import', { kind: 'import', newest: 1 }],
  ['aiglab.load', { kind: 'load', newest: 1 }],
  ['aiglab.plan', { kind: 'plan', newest: 1 }],
  ['aiglab.quality', { kind: 'quality', newest: 1 }],
] as const);

type Known = typeof FORMATS extends Map<string, infer Entry> ? Entry : never;

export function formatOf(value: unknown): (Known & { id: string; version: number }) | undefined {
  const { schema } = objectOf(value);
  const [id, name = '', version] = (typeof schema === 'string' && /^(.{1,64})\/(\d{1,9})$/.exec(schema)) || [];
  const known = (FORMATS as Map<string, Known>).get(name);
  return id && known ? { ...known, id, version: Number(version) } : undefined;
}

/** A file of a later release is neither right nor wrong by today's rules. */
export function requireKnownFormat(value: unknown, path: string): void {
  const format = formatOf(value);
  if (format && format.version > format.newest) throw new NewerFormat(path, format.id);
  const { methodology_version: methodology, versions } = objectOf(value);
  const [suffix, own] = (typeof methodology === 'string' && /aiglab\.(\d{1,9})$/.exec(methodology)) || [];
  if (Number(own) > VERSIONS.methodology) throw new NewerFormat(path, `methodology ${suffix}`);
  for (const [part, known] of Object.entries(VERSIONS)) {
    const stated = objectOf(versions)[part];
    if (typeof stated === 'number' && stated > known) throw new NewerFormat(path, `${part} ${stated}`);
  }
}

/** One of a run's files may be lost, but a `plan.json` by itself can be anyone's. */
export function isRunFolder(folder: string): boolean {
  return holds(folder, RUN_FILES.journal) || (holds(folder, RUN_FILES.plan) && holds(folder, RUN_FILES.salt));
}

/**
 * A request's decode time as it was measured, for the n - 1 steps after the first token. From methodology 2 on, our
 * extract.json states the time of n tokens at that pace, since its format divides n by it.
 */
export function measuredDecodeMs(
  { methodology_version }: Pick<Extract, 'methodology_version'>,
  { decode_ms: ms, completion_tokens: tokens }: Pick<ExtractRequest, 'decode_ms' | 'completion_tokens'>,
): number | null {
  const isStretched = /aiglab\.(?!1$)\d+$/.test(methodology_version);
  return isStretched && ms !== null && tokens !== null && tokens > 1 ? (ms * (tokens - 1)) / tokens : ms;
}
