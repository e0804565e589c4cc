// Lets `npm start` and `npm test` work alone in a fresh clone. It runs before any dependency exists.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('../../', import.meta.url);
const readJson = (path) => JSON.parse(readFileSync(new URL(path, root), 'utf8'));

const isInstalled = ([folder, { version, optional }]) =>
  folder === '' ||
  optional ||
  (existsSync(new URL(`${folder}/package.json`, root)) && readJson(`${folder}/package.json`).version === version);

if (!Object.entries(readJson('package-lock.json').packages).every(isInstalled)) {
  console.error('Installing dependencies');
  const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, 'ci', ...flags], {
    cwd: root,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  if (status !== 0) {
    console.error("The dependencies could not be installed. Check the network and npm's registry, then try again.");
    process.exit(3);
  }
}
