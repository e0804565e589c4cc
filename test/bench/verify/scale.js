// Times `aiglab verify` on many copies of one extract, beside its least possible cost.
// Usage: node test/bench/verify/scale.js EXTRACT_FOLDER [COUNT...]
import { copyFileSync, linkSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { READ_AND_PARSE, REPORT_MEMORY } from './least.js';

const CLI = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));

const [folder, ...given] = process.argv.slice(2);
if (!folder) throw new Error('Name an extract folder.');
const counts = given.length > 0 ? given.map(Number) : [1000, 10_000];

async function timed(args, cwd) {
  const { durationMs, stdout, stderr } = await execa(process.execPath, args, { cwd });
  return { ms: durationMs, stdout, megabytes: (Number(stderr.split('\n').at(-1)) * 1024) / 1e6 };
}

/** Hard links, so that 10,000 copies take no room. They are read from the page cache, as a fresh checkout is. */
function fill(scratch, count) {
  const names = readdirSync(folder);
  for (let copy = 0; copy < count; copy++) {
    mkdirSync(join(scratch, String(copy)));
    for (const name of names) {
      if (copy === 0) copyFileSync(join(folder, name), join(scratch, '0', name));
      else linkSync(join(scratch, '0', name), join(scratch, String(copy), name));
    }
  }
}

async function scale(count) {
  const scratch = mkdtempSync(join(tmpdir(), 'aiglab-bench-'));
  try {
    fill(scratch, count);
    const peer = await timed(['-e', READ_AND_PARSE], scratch);
    const { ms, megabytes, stdout } = await timed(['--import', REPORT_MEMORY, CLI, 'verify', '.'], scratch);
    if (!stdout.includes(`${count} verified, 0 failed`)) throw new Error('Not every copy was verified.');
    const ratio = (ms / peer.ms).toFixed(1);
    return `${count} extracts: ${(ms / 1000).toFixed(1)} s and ${megabytes.toFixed(0)} MB, ${ratio} times hashing and parsing`;
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
console.log(`Node ${process.version}, ${(bytes / 1000).toFixed(0)} kB an extract`);
for (const count of counts) console.log(await scale(count));
