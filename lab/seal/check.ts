import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { MIB } from '../base/units.ts';
import { sha256, sha256OfFile } from '../files/sha256.ts';
import { decodeText } from '../files/text.ts';
import { type Contents, listContents } from './contents.ts';
import { MANIFEST_FILE, type Manifest, parseManifest } from './manifest.ts';

export interface Seal {
  /** `SHA256SUMS` as it was read, which is what a signature covers. */
  bytes: Buffer;
  digest: string;
  manifest: Manifest;
  problems: string[];
}

export interface SealCheck extends Seal, Contents {
  /** The bytes of the files that were asked for, so that what is parsed is what was hashed. */
  kept: Map<string, Buffer>;
}

export function readSeal(folder: string): Seal {
  const path = join(folder, MANIFEST_FILE);
  const sealOf = (bytes: Buffer): Pick<Seal, 'bytes' | 'digest'> => ({ bytes, digest: `sha256:${sha256(bytes)}` });
  const unusable = (problem: string): Seal => ({ ...sealOf(Buffer.of()), manifest: new Map(), problems: [problem] });
  const status = lstatSync(path, { throwIfNoEntry: false });
  if (!status) return unusable(`${MANIFEST_FILE} is missing`);
  if (!status.isFile()) return unusable(`${MANIFEST_FILE} is not a plain file`);
  if (status.size > LIMITS.manifestMib * MIB) return unusable(`${MANIFEST_FILE} exceeds ${LIMITS.manifestMib} MiB`);
  const bytes = readFileSync(path);
  try {
    return { ...sealOf(bytes), ...parseManifest(decodeText(bytes, MANIFEST_FILE)) };
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    return unusable(error.message);
  }
}

/** Says so if nothing but the conversion of line ends stands between `bytes` and their digest. */
function lineEndDiagnosis(name: string, bytes: Buffer, matches: (bytes: Buffer) => boolean): string | undefined {
  const withLf = bytes.toString('latin1').replaceAll('\r\n', '\n');
  const converted = [withLf, withLf.replaceAll('\n', '\r\n')].some((text) => matches(Buffer.from(text, 'latin1')));
  const remedy = 'add "* -text" to .gitattributes and check it out again';
  return converted ? `${name} differs only in its line ends (CRLF or LF), which git converts: ${remedy}` : undefined;
}

export function checksumProblems(name: string, bytes: Buffer, expected: string): string[] {
  const matches = (candidate: Buffer): boolean => sha256(candidate) === expected;
  return matches(bytes) ? [] : [lineEndDiagnosis(name, bytes, matches) ?? `${name} does not match its checksum`];
}

/** Compares a folder with its `SHA256SUMS`. Only plain files inside the folder are ever opened. */
export async function checkSeal(folder: string, keep: readonly string[] = []): Promise<SealCheck> {
  const seal = readSeal(folder);
  const contents = listContents(folder);
  const { manifest, problems } = seal;
  const kept = new Map<string, Buffer>();

  for (const name of contents.irregular) problems.push(`${name} is a link or a device, not a plain file`);
  for (const name of contents.files) {
    const path = join(folder, name);
    const expected = manifest.get(name);
    const { size } = lstatSync(path);
    const isWanted = keep.includes(name) || (expected !== undefined && size <= MIB);
    const bytes = isWanted && size <= LIMITS.jsonMib * MIB ? readFileSync(path) : undefined;
    if (bytes && keep.includes(name)) kept.set(name, bytes);

    if (expected === undefined) {
      if (manifest.size > 0) problems.push(`${name} is not in ${MANIFEST_FILE}`);
    } else if (bytes) problems.push(...checksumProblems(name, bytes, expected));
    else if (size > LIMITS.sealedFileMib * MIB) problems.push(`${name} exceeds ${LIMITS.sealedFileMib} MiB`);
    else if ((await sha256OfFile(path)) === expected) continue;
    else if (size > LIMITS.jsonMib * MIB) problems.push(`${name} does not match its checksum`);
    else problems.push(...checksumProblems(name, readFileSync(path), expected));
  }
  const present = new Set(Object.values(contents).flat());
  for (const name of manifest.keys()) if (!present.has(name)) problems.push(`${name} is missing`);
  return { ...seal, ...contents, kept };
}
