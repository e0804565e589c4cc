import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { MANIFEST_FILE, SIGNATURE_FILE } from './manifest.ts';

export interface Contents {
  /** The plain files that a seal covers, sorted. */
  files: string[];
  /** Links, pipes and devices, which no seal can vouch for. */
  irregular: string[];
  /** What macOS leaves in any folder that it shows or copies. */
  ignored: string[];
}

export function isFinderLitter(fileName: string): boolean {
  return fileName === '.DS_Store' || fileName.startsWith('._');
}

export function listContents(folder: string): Contents {
  const contents: Contents = { files: [], irregular: [], ignored: [] };
  function walk(prefix: string): void {
    for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true })) {
      const name = prefix + entry.name;
      if (entry.isDirectory()) walk(`${name}/`);
      else if (!entry.isFile()) contents.irregular.push(name);
      else if (isFinderLitter(entry.name)) contents.ignored.push(name);
      else if (name !== MANIFEST_FILE && name !== SIGNATURE_FILE) contents.files.push(name);
    }
  }
  walk('');
  for (const names of Object.values(contents)) names.sort();
  return contents;
}
