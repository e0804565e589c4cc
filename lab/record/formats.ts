import { NewerFormat } from '../base/errors.ts';
import { objectOf } from '../files/json-object.ts';
import { VERSIONS } from './versions.ts';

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
