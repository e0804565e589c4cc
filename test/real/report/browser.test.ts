import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeChart } from '../../../lab/report/chart.ts';
import { report } from '../../../lab/report/report.ts';
import { abRuns, benchTest } from '../../interop/importers/inputs.ts';
import { publish } from '../../report/compare/results.ts';
import { benchOfFour } from '../../report/suite-results.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { workspace } from '../../support/workspace.ts';

const HOSTILE = '"></text></svg><img src=//x.invalid>';
const { folder, path } = workspace({
  'ab.json': abRuns('ABBAABBA'),
  'bench.json': [benchTest(), benchTest({ n_depth: 4096 })],
});
let browser: Browser;

function findChromium() {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .map((entry) => join(entry, 'chromium'))
    .find(existsSync);
  if (!found) throw new Error('chromium is not on the PATH. On Debian: apt-get install chromium');
  return found;
}

beforeAll(async () => {
  await publish(path('extracts'), 'a', [90, 100, 125]);
  await publish(path('extracts'), 'b', [200, 250, 400], { runtime: 'ollama' });
  const extract = JSON.parse(
    readFileSync(join(await publish(scratchFolder(), 'c', [8, 10, 20]), 'extract.json'), 'utf8'),
  );
  extract.runtime.version = HOSTILE;
  writeFileSync(path('extracts', 'extract.json'), JSON.stringify(extract));
  await report([path('extracts'), path('ab.json'), path('bench.json')], {
    out: join(folder, 'report.html'),
    title: HOSTILE,
  });
  await report([await benchOfFour(path('bench'))], { out: path('bench.html'), title: HOSTILE });
  browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
});

afterAll(() => browser?.close());

async function open(options = {}, file = 'report.html') {
  const page = await browser.newPage(options);
  const complaints = [];
  page.on('request', (request) => request.url().startsWith('file:') || complaints.push(request.url()));
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  await page.goto(pathToFileURL(path(file)).href);
  return { page, complaints };
}

const decodeRates = (page) =>
  page
    .locator('#results tbody:visible tr:first-child td:nth-child(1 of .number)')
    .evaluateAll((cells) => cells.map((cell) => Math.round(cell.dataset.value)));

test("it asks nothing of the network, and a stranger's markup stays text", async () => {
  const { page, complaints } = await open();
  expect([await page.title(), await page.locator('img').count(), complaints]).toEqual([HOSTILE, 0, []]);
  expect(await page.locator('#results').innerText()).toContain(HOSTILE);
});

test('the table sorts by value in both directions, and filters', async () => {
  const { page } = await open();
  const before = await decodeRates(page);
  await page.getByRole('button', { name: /^decode/ }).click();
  expect(await decodeRates(page)).toEqual(before.toSorted((a, b) => b - a));
  await page.getByRole('button', { name: /^. decode/ }).click();
  expect(await decodeRates(page)).toEqual(before.toSorted((a, b) => a - b));
  await page.getByRole('searchbox').fill('OLLAMA 250');
  expect(await decodeRates(page)).toEqual([250]);
});

test('without scripts it has every chart and row, and no dead control', async () => {
  const { page } = await open({ javaScriptEnabled: false });
  for (const id of ['verdicts-1', 'side-by-side', 'depth', 'run-order', 'memory']) {
    expect(await page.locator(`#${id} svg:visible`).count(), id).toBeGreaterThan(0);
  }
  expect([await page.locator('#results tbody').count(), await page.locator('button, input').count()]).toEqual([7, 0]);
});

test('on a phone the page does not scroll sideways, and charts keep their size of text', async () => {
  const { page } = await open({ viewport: { width: 360, height: 700 } });
  await page.locator('summary').first().click();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  const sizes = await page
    .locator('svg:visible')
    .evaluateAll((charts) =>
      charts.map((svg) => svg.getScreenCTM().a * Number.parseFloat(getComputedStyle(svg).fontSize)),
    );
  expect(Math.min(...sizes)).toBeGreaterThan(11);
});

test.each(['light', 'dark'])('all text has a contrast of 4.5 in %s', async (colorScheme) => {
  const { page } = await open({ colorScheme });
  const [paper, ...inks] = await page.evaluate(() => [
    getComputedStyle(document.body).backgroundColor,
    ...new Set(
      [...document.querySelectorAll('body *')].map(
        (element) => getComputedStyle(element)[element.tagName === 'text' ? 'fill' : 'color'],
      ),
    ),
  ]);
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/\d+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  expect(luminance(paper) > 0.5).toBe(colorScheme === 'light');
  for (const ink of inks)
    expect(Math.max(luminance(ink) / luminance(paper), luminance(paper) / luminance(ink)), ink).toBeGreaterThan(4.5);
});

test('the configurations of a bench fit a page without scrolling, and a phone scrolls only the table', async () => {
  const overflow = (page) =>
    page.locator('#configurations .scroll').evaluate((box) => box.scrollWidth - box.clientWidth);
  const { page: wide, complaints } = await open({}, 'bench.html');
  expect([await wide.locator('#configurations tbody tr').count(), await overflow(wide), complaints]).toEqual([
    4,
    0,
    [],
  ]);
  const { page: phone } = await open({ viewport: { width: 360, height: 700 } }, 'bench.html');
  expect(await overflow(phone)).toBeGreaterThan(0);
  expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

/** Opens an SVG file as the XML that it is, and gives its texts and those that leave its frame. */
async function textsIn(file) {
  const { page } = await open({}, file);
  return page.evaluate(() => {
    const frame = document.documentElement.getBoundingClientRect();
    const texts = [...document.querySelectorAll('text')];
    const isOutside = ({ left, right, bottom }) => left < 0 || right > frame.right || bottom > frame.bottom;
    return {
      isWellFormed: document.documentElement.localName === 'svg' && !document.querySelector('parsererror'),
      all: texts.map(({ textContent }) => textContent).join(' '),
      outside: texts.filter((text) => isOutside(text.getBoundingClientRect())).map(({ textContent }) => textContent),
    };
  });
}

/** How many pixels of a PNG have about the colour of the first series. */
async function bluePixelsIn(file) {
  const page = await browser.newPage();
  return page.evaluate(
    async (src) => {
      const image = Object.assign(new Image(), { src });
      await image.decode();
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context.drawImage(image, 0, 0);
      const pixels = new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
      return pixels.filter((pixel) => pixel === 0xffb06325).length;
    },
    `data:image/png;base64,${readFileSync(path(file)).toString('base64')}`,
  );
}

test('a chart is saved from the page, as SVG and as PNG', async () => {
  const { page, complaints } = await open({}, 'bench.html');
  for (const format of ['SVG', 'PNG']) {
    const saving = page.waitForEvent('download');
    await page.getByRole('button', { name: `Save Decode by depth as ${format}` }).click();
    await (await saving).saveAs(path(`saved.${format.toLowerCase()}`));
  }
  expect(complaints).toEqual([]);
  expect(await textsIn('saved.svg')).toEqual({
    isWellFormed: true,
    all: expect.stringContaining('Q4_0 · llama-server'),
    outside: [],
  });
  expect(await bluePixelsIn('saved.png')).toBeGreaterThan(500);
});

test("aiglab chart writes pictures that a browser reads, with a stranger's markup as text", async () => {
  await writeChart([path('extracts')], { out: path('summary.svg'), title: HOSTILE });
  expect(await textsIn('summary.svg')).toEqual({
    isWellFormed: true,
    all: expect.stringContaining(HOSTILE),
    outside: [],
  });
  await writeChart([path('bench')], { chart: 'decode-by-depth', out: path('depth.png') });
  expect(await bluePixelsIn('depth.png')).toBeGreaterThan(500);
});
