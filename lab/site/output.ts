// The site is built in a hidden folder and then moved into place, so a build that fails leaves the last one whole.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LabError } from '../base/errors.ts';
import { isInside, isSealed } from '../seal/folders.ts';
import { identityOf } from '../verify/open.ts';

const MARKER = '.aiglab-site';
const FOLDERS = ['assets', 'data', 'downloads', 'machines', 'models', 'rankings', 'results'];
const PAGES = ['index', 'about', 'compare', 'history', 'left-out', 'machines', 'models', 'results'];
/** All that a build replaces. Whatever else is in the folder, such as .git or CNAME, stays. */
const OWN = [...FOLDERS, ...PAGES.map((name) => `${name}.html`)];

export interface Output {
  downloads: string;
  /** For files that are thrown away. */
  staging: string;
  isOutput(path: string): boolean;
  write(name: string, text: string): void;
  /** Downloads are written before it is known which results stay. Only those named here are published. */
  publish(downloads: ReadonlySet<string>): void;
  /** Removes what was not published. */
  close(): void;
}

export function openOutput(out: string, inputs: readonly string[]): Output {
  const refuse = (message: string): LabError => new LabError('bad_usage', message, 'Give --out a folder of its own.');
  const inTheWay = existsSync(join(out, MARKER)) ? undefined : OWN.find((name) => existsSync(join(out, name)));
  if (inTheWay) throw refuse(`${join(out, inTheWay)} would be replaced, and aiglab site did not write it.`);
  if (isSealed(out)) throw refuse(`${out} is sealed, so the site cannot go inside it.`);
  const created = mkdirSync(out, { recursive: true });
  const own = OWN.map((name) => join(identityOf(out), name));
  const isOutput = (path: string): boolean => {
    const real = identityOf(path);
    return own.some((folder) => real.startsWith(folder) && isInside(real, folder));
  };
  const lost = inputs.find(isOutput);
  if (lost) throw refuse(`${lost} is an input, and lies where the site would be written.`);

  const scratch = mkdtempSync(join(out, '.aiglab-building-'));
  const [fresh, old] = [join(scratch, 'new'), join(scratch, 'old')];
  for (const folder of [old, ...FOLDERS.map((name) => join(fresh, name))]) mkdirSync(folder, { recursive: true });
  return {
    downloads: join(fresh, 'downloads'),
    staging: join(scratch, 'staging'),
    isOutput,
    write: (name, text) => writeFileSync(join(fresh, name), text),
    publish(downloads) {
      for (const name of readdirSync(join(fresh, 'downloads')))
        if (!downloads.has(name)) rmSync(join(fresh, 'downloads', name));
      writeFileSync(
        join(out, MARKER),
        `Each aiglab site replaces these, with all that they hold:\n${OWN.join('\n')}\n`,
      );
      // Without it, GitHub Pages would run the folder through Jekyll.
      writeFileSync(join(out, '.nojekyll'), '');
      for (const name of OWN) {
        if (existsSync(join(out, name))) renameSync(join(out, name), join(old, name));
        renameSync(join(fresh, name), join(out, name));
      }
    },
    close() {
      rmSync(scratch, { recursive: true, force: true });
      if (created && readdirSync(out).length === 0) rmdirSync(out);
    },
  };
}
