// Times `aiglab compare` on many distinct extracts, with one broken file among them, beside `aiglab verify` alone.
// Usage: node test/bench/compare/scale.js EXTRACT_FOLDER [COUNT...]
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const CLI = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));
const REPORT_USAGE = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;

const [folder, ...given] = process.argv.slice(2);
if (!folder) throw new Error('Name an extract folder.');
const [extract, detail] = ['extract.json', 'detail.json'].map((name) => readFileSync(join(folder, name), 'utf8'));
const { run_id } = JSON.parse(extract);
const sha256 = (text) => createHash('sha256').update(text).digest('hex');

/** Each has an id of its own and a valid seal, so none is dropped as a duplicate. */
function fill(scratch, count) {
  for (let copy = 0; copy < count; copy++) {
    const id = `run-${copy}`;
    const own = extract.replace(run_id, id);
    const files = {
      'detail.json': detail.replace(run_id, id).replace(sha256(extract), sha256(own)),
      'extract.json': own,
    };
    const SHA256SUMS = Object.entries(files)
      .map(([name, text]) => `${sha256(text)}  ${name}\n`)
      .join('');
    mkdirSync(join(scratch, id));
    for (const [name, text] of Object.entries({ ...files, SHA256SUMS })) writeFileSync(join(scratch, id, name), text);
  }
  writeFileSync(join(scratch, 'extract-broken.json'), extract.slice(0, 1000));
}

async function timed(command, cwd) {
  const args = ['--import', REPORT_USAGE, CLI, command, '.'];
  const { durationMs, stdout, stderr, exitCode } = await execa(process.execPath, args, { cwd, reject: false });
  if (exitCode !== 2 || !stdout.includes('extract-broken.json'))
    throw new Error(`${command} did not name the broken file.`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.split('\n').at(-1));
  return {
    stdout,
    seconds: durationMs / 1000,
    cpu: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: (maxRSS * 1024) / 1e6,
  };
}

console.log(`Node ${process.version}, ${((extract.length + detail.length) / 1000).toFixed(0)} kB an extract`);
for (const count of given.length > 0 ? given.map(Number) : [1000, 10_000]) {
  const scratch = mkdtempSync(join(tmpdir(), 'aiglab-bench-'));
  try {
    fill(scratch, count);
    const peer = await timed('verify', scratch);
    const { stdout, seconds, cpu, megabytes } = await timed('compare', scratch);
    if (stdout.match(/ 1\.00× /g)?.length !== count - 1) throw new Error('Not every extract was compared.');
    const ratio = (seconds / peer.seconds).toFixed(2);
    console.log(
      `${count} extracts: ${seconds.toFixed(1)} s (${cpu.toFixed(1)} s of CPU) and ${megabytes.toFixed(0)} MB, ${ratio} times verify alone`,
    );
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
