// Adds to fixtures/<version>/ what this release promises: its surface, and a signed archive of the results there.
// Before, put a result of each kind there: runs in private/, what they publish in public/, results whose private runs
// would hold paths in real/, and the files that they came from in inputs/.
import { copyFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { keysOfMeasuring, keysOfReading } from './json-keys.js';
import { surface } from './surface.js';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const release = path(`fixtures/${JSON.parse(readFileSync(path('../../package.json'), 'utf8')).version}`);
const write = (name, value) =>
  writeFileSync(join(release, name), `${JSON.stringify(value, null, 1)}\n`, { flag: 'wx' });

// The private key goes with this folder.
const cwd = mkdtempSync(join(tmpdir(), 'aiglab-freeze-'));
try {
  write('surface.json', surface());
  write('json-keys.json', { ...(await keysOfMeasuring(cwd)), ...(await keysOfReading(release, cwd)) });
  cpSync(join(release, 'public'), join(cwd, 'signed'), { recursive: true });
  await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'fixture', '-f', 'signer'], { cwd });
  const aiglab = (...args) => execa(process.execPath, [path('../../dist/cli/main.js'), ...args], { cwd });
  await aiglab('sign', 'signed', '--key', 'signer');
  await aiglab('pack', 'signed', '--out', join(release, 'signed.tgz'));
  copyFileSync(join(cwd, 'signer.pub'), join(release, 'signer.pub'));
} finally {
  rmSync(cwd, { recursive: true });
}
