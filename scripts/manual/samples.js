// Sample output: what today's code prints for the results in extracts/. Nothing is measured here.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { qualityView } from '../../dist/cli/views/quality.js';
import { runSummary } from '../../dist/cli/views/run-summary.js';
import { PACKAGE_ROOT } from '../../dist/files/locations.js';
import { publicFilesOf } from '../../dist/publish/run.js';
import { fenced } from './markdown.js';

const EXTRACTS = join(PACKAGE_ROOT, 'extracts');

function stored(partOfId, file) {
  const paths = readdirSync(EXTRACTS).flatMap((id) => (id.includes(partOfId) ? join(EXTRACTS, id, file) : []));
  const path = paths.sort().findLast((own) => existsSync(own));
  if (!path) throw new Error(`The manual shows a result with "${partOfId}" in its id, and extracts/ has none.`);
  return JSON.parse(readFileSync(path, 'utf8'));
}

/** As it is printed into a pipe, so that the width and the colours of the terminal play no part. */
function piped(view) {
  const { isTTY } = process.stdout;
  process.stdout.isTTY = false;
  try {
    return fenced(view());
  } finally {
    process.stdout.isTTY = isTTY;
  }
}

export function runSample() {
  // The stored sentences are those of the build that measured it, so the record is analysed again.
  const { record } = stored('q8-0-native-standard', 'detail.json');
  return piped(() => runSummary(publicFilesOf(record)));
}

export function qualitySample() {
  return piped(() => qualityView(stored('quality', 'quality.json')));
}

export function benchSample() {
  const args = ['dist/cli/main.js', 'compare', 'extracts'];
  return fenced(execFileSync(process.execPath, args, { cwd: PACKAGE_ROOT, encoding: 'utf8' }));
}
