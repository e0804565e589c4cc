import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256, sha256OfFile } from '../files/sha256.ts';
import { decodeText, readBytes } from '../files/text.ts';
import { listContents } from './contents.ts';
import { MANIFEST_FILE, parseManifest } from './manifest.ts';

export interface SealCheck {
  digest: string;
  fileCount: number;
  problems: string[];
  ignored: string[];
}

const MANIFEST_LIMIT_MIB = 16;
const DIAGNOSIS_LIMIT_BYTES = 2 ** 28;

async function explainMismatch(path: string, name: string, expected: string): Promise<string> {
  const text = (await stat(path)).size < DIAGNOSIS_LIMIT_BYTES ? await readFile(path, 'latin1') : '';
  return sha256(Buffer.from(text.replaceAll('\r\n', '\n'), 'latin1')) === expected
    ? `${name} differs only in its CRLF line ends, as git makes them: add "* -text" to .gitattributes and check it out again`
    : `${name} does not match its checksum`;
}

/** Compares a folder with its `SHA256SUMS`. Only plain files inside the folder are ever opened. */
export async function checkSeal(folder: string): Promise<SealCheck> {
  const manifestPath = join(folder, MANIFEST_FILE);
  const bytes = await readBytes(manifestPath, MANIFEST_LIMIT_MIB);
  const { manifest, problems } = parseManifest(decodeText(bytes, manifestPath));
  const { files, irregular, ignored } = await listContents(folder);

  for (const name of irregular) problems.push(`${name} is a link or a device, not a plain file`);
  for (const name of files) {
    const expected = manifest.get(name);
    const path = join(folder, name);
    if (expected === undefined) problems.push(`${name} is not in ${MANIFEST_FILE}`);
    else if ((await sha256OfFile(path)) !== expected) problems.push(await explainMismatch(path, name, expected));
  }
  const present = new Set([...files, ...irregular, ...ignored]);
  for (const name of manifest.keys()) if (!present.has(name)) problems.push(`${name} is missing`);
  return { digest: `sha256:${sha256(bytes)}`, fileCount: files.length, problems, ignored };
}
