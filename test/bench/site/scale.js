// Times `aiglab site` on a folder of results beside its least possible cost, and then its pages in Chromium.
// Usage: node test/bench/site/scale.js RESULTS_FOLDER     (community.js beside this file makes one)
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { READ_AND_PARSE, REPORT_MEMORY } from '../verify/least.js';

const CLI = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));
/** Chromium's own stand-in for a middling phone. */
const SLOWDOWN = 4;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of results.');
const out = mkdtempSync(join(tmpdir(), 'aiglab-bench-'));
const seconds = (ms) => `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
const sizeOf = (name) => statSync(join(out, name)).size;

async function timeBuild() {
  const peer = await execa(process.execPath, ['-e', READ_AND_PARSE], { cwd: folder });
  const own = await execa(process.execPath, ['--import', REPORT_MEMORY, CLI, 'site', folder, '--out', out, '--json']);
  const { results, ranked, rankings } = JSON.parse(own.stdout);
  const megabytes = (Number(own.stderr.split('\n').at(-1)) * 1024) / 1e6;
  const written = readdirSync(out, { recursive: true }).reduce((sum, name) => sum + sizeOf(name), 0);
  console.log(
    `Node ${process.version}, ${availableParallelism()} cores: ${results} results, ${ranked} in ${rankings} rankings`,
  );
  console.log(
    `Built in ${seconds(own.durationMs)} and ${megabytes.toFixed(0)} MB, ${(own.durationMs / peer.durationMs).toFixed(1)} times hashing and parsing on one core`,
  );
  console.log(`The site takes ${(written / 1e6).toFixed(0)} MB`);
}

/** Until the page has loaded, has run its script, and has been drawn. */
async function timePage(browser, name) {
  const page = await browser.newPage({ viewport: { width: 390, height: 800 } });
  await (await page.context().newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: SLOWDOWN });
  const files = new Set();
  page.on('request', (request) => files.add(fileURLToPath(request.url())));
  await page.goto(`${pathToFileURL(out)}/${name}`);
  const ms = await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
  );
  const bytes = [...files].reduce((sum, file) => sum + statSync(file).size, 0);
  console.log(
    `${name}: ${(bytes / 1000).toFixed(0)} kB, usable after ${seconds(ms)} on a CPU slowed ${SLOWDOWN} times`,
  );
  await page.close();
}

try {
  await timeBuild();
  const rankings = readdirSync(join(out, 'rankings')).map((name) => `rankings/${name}`);
  const [largest] = rankings.sort((a, b) => sizeOf(b) - sizeOf(a));
  const browser = await chromium.launch({ executablePath: (await execa('which', ['chromium'])).stdout });
  try {
    for (const name of ['index.html', largest, 'results.html?q=ollama']) await timePage(browser, name);
  } finally {
    await browser.close();
  }
} finally {
  rmSync(out, { recursive: true });
}
