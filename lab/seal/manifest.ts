/** File names, with `/` between folders, and their sha256 in lower-case hex. */
export type Manifest = Map<string, string>;

export const MANIFEST_FILE = 'SHA256SUMS';
export const SIGNATURE_FILE = `${MANIFEST_FILE}.sig`;

export function formatManifest(manifest: Manifest): string {
  return [...manifest.keys()]
    .sort()
    .map((name) => `${manifest.get(name)}  ${name}\n`)
    .join('');
}

const MOST_PROBLEMS = 1000;
const GNU_LINE = /^(?<digest>[\da-f]{64})[ \t][ *]?(?<name>.+)$/i;
const BSD_LINE = /^SHA2?-?256 ?\((?<name>.+)\) ?= (?<digest>[\da-f]{64})$/i;

export function staysInside(name: string): boolean {
  return !/^[A-Za-z]:|\\/.test(name) && name.split('/').every((step) => !['', '.', '..'].includes(step));
}

/** Reads the GNU and BSD forms, and objects to what stock tools overlook: duplicates and paths that leave the folder. */
export function parseManifest(text: string): { manifest: Manifest; problems: string[] } {
  const manifest: Manifest = new Map();
  const problems: string[] = [];
  for (const [index, rawLine] of text.split('\n').entries()) {
    if (problems.length === MOST_PROBLEMS) break;
    const line = rawLine.trim();
    if (line === '' || line.startsWith('#')) continue;
    const { digest, name: written } = (GNU_LINE.exec(line) ?? BSD_LINE.exec(line))?.groups ?? {};
    const name = written?.replace(/^\.[/\\]/, '');
    const place = `${MANIFEST_FILE}:${index + 1}`;
    if (!digest || !name) problems.push(`${place} is not a sha256 checksum line`);
    else if (!staysInside(name)) problems.push(`${place} names ${name}, which is outside the folder`);
    else if (manifest.has(name)) problems.push(`${place} names ${name} a second time`);
    // `sha256sum * > SHA256SUMS` can list the file that it is writing, with a digest that means nothing.
    else if (name !== MANIFEST_FILE && name !== SIGNATURE_FILE) manifest.set(name, digest.toLowerCase());
  }
  if (manifest.size === 0 && problems.length === 0) problems.push(`${MANIFEST_FILE} names no file`);
  return { manifest, problems };
}
