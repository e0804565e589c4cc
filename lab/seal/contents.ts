import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { MANIFEST_FILE, SIGNATURE_FILE } from './manifest.ts';

export interface Contents {
  /** The plain files that a seal covers. */
  files: string[];
  /** Links, pipes and devices, which no seal can vouch for. */
  irregular: string[];
  /** What macOS leaves in any folder that it shows or copies. */
  ignored: string[];
}

export async function listContents(folder: string): Promise<Contents> {
  const contents: Contents = { files: [], irregular: [], ignored: [] };
  async function walk(prefix: string): Promise<void> {
    for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
      const name = prefix + entry.name;
      if (entry.isDirectory()) await walk(`${name}/`);
      else if (!entry.isFile()) contents.irregular.push(name);
      else if (entry.name === '.DS_Store' || entry.name.startsWith('._')) contents.ignored.push(name);
      else if (name !== MANIFEST_FILE && name !== SIGNATURE_FILE) contents.files.push(name);
    }
  }
  await walk('');
  return contents;
}
