import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { create } from 'tar';
import { LabError } from '../../base/errors.ts';
import { createAtomically } from '../../files/atomic.ts';
import { PACKAGE_ROOT } from '../../files/locations.ts';
import { describeHarness } from '../../host/harness.ts';
import { realSystem } from '../../host/system.ts';
import { withoutControls } from '../../report/plain-text.ts';
import { holds } from '../../seal/folders.ts';
import { DEFAULT_TITLE } from '../catalogue.ts';
import {
  ATTRIBUTES,
  IGNORED,
  INSTRUCTIONS,
  PACKAGE_FILE,
  policyText,
  readmeText,
  SIGNERS,
  WORKFLOW_FILE,
  workflowText,
} from './texts.ts';

export interface Repository {
  folder: string;
  written: string[];
  /** Files that were there already, and were not touched. */
  kept: string[];
  warnings: string[];
}

/** This very build, as `npm pack` would make it. The package is on no registry, and the copy also pins the verifier. */
async function packThisBuild(file: string): Promise<void> {
  const { files } = JSON.parse(await readFile(join(PACKAGE_ROOT, 'package.json'), 'utf8'));
  const names = ['package.json', 'LICENSE', ...files];
  await create({ file, cwd: PACKAGE_ROOT, prefix: 'package', gzip: true, portable: true, mtime: new Date(0) }, names);
}

/** Writes whichever files of a results repository `folder` lacks. */
export async function createRepository(folder: string, { title = DEFAULT_TITLE } = {}): Promise<Repository> {
  if (title.includes('${{') || withoutControls(title) !== title) {
    const message = 'The title holds a control character, or what GitHub would take for an expression.';
    throw new LabError('bad_usage', message, 'Give --title one line of plain text.');
  }
  const isClean = (await describeHarness(realSystem)).lab_tree_dirty.value === false;
  const text = (content: string) => (path: string) => writeFile(path, content);
  const files = {
    'policy.yaml': text(policyText(isClean)),
    [WORKFLOW_FILE]: text(workflowText(title)),
    'CONTRIBUTING.md': text(INSTRUCTIONS),
    'README.md': text(readmeText(title)),
    signers: text(SIGNERS),
    'results/.gitattributes': text(ATTRIBUTES),
    '.gitignore': text(IGNORED),
    [PACKAGE_FILE]: packThisBuild,
  };
  const kept = Object.keys(files).filter((name) => holds(folder, name));
  const missing = Object.entries(files).filter(([name]) => !kept.includes(name));
  for (const [name, write] of missing) await createAtomically(join(folder, name), write);

  const written = missing.map(([name]) => name);
  const warnings = [
    !isClean &&
      written.includes(PACKAGE_FILE) &&
      `This aiglab is not known to be built from a clean commit, so allow_dirty_harness: false would refuse whatever ${PACKAGE_FILE} measures. Leave that rule off.`,
    kept.includes('.gitignore') &&
      written.length > 1 &&
      'Your .gitignore must let *.tgz through, and should list /measured/ and /site/.',
  ];
  return { folder, written, kept, warnings: warnings.filter((warning) => warning !== false) };
}
