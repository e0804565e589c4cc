import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { benchTest } from '../../interop/importers/inputs.ts';
import { addResult, built } from '../../site/support.ts';
import { launchChromium } from '../../support/chromium.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { bareFile } from '../../verify/support.ts';

const HOSTILE = `"'></script></svg></title><img src=x onerror=alert(1)>&amp;../${'W'.repeat(50)}`;
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };
let made: Awaited<ReturnType<typeof built>>;
let browser: Browser;

/** As GitHub Pages serves a project's site. */
const server = createServer(({ url }, response) => {
  const [, name] = /^\/some\/project\/([\w./-]+)/.exec(url) ?? [];
  if (!name || name.includes('..')) return response.writeHead(404).end();
  response
    .writeHead(200, { 'content-type': TYPES[extname(name)] ?? 'application/gzip' })
    .end(readFileSync(join(made.out, name)));
});

beforeAll(async () => {
  const folder = scratchFolder();
  for (let at = 0; at < 54; at++) await addResult(folder, `run-${at}`, { machine: 'Alpha', day: at });
  await addResult(folder, 'quick', { machine: 'Beta', runtime: 'ollama', speed: 2, day: 60 }, (own) => {
    // It reads its prompt more slowly than the others, and writes faster.
    for (const { outcomes } of own.trials) outcomes[0].requests[0].prompt_tokens = 10;
  });
  await addResult(folder, 'deep', { machine: 'Beta', depth: 64, day: 61 });
  const names = { model: HOSTILE, machine: HOSTILE, quantization: HOSTILE, version: HOSTILE };
  for (const day of [70, 71]) await addResult(folder, `hostile-${day}`, { ...names, day, labels: { note: HOSTILE } });
  await addResult(folder, 'prototype', { model: '__proto__', machine: 'constructor' });
  const foreign = bareFile([benchTest({ model_type: '<b>import</b>' })], 'bench.json');
  made = await built([folder, foreign, bareFile('{', '<img src=x>.json')], { title: HOSTILE });
  expect(made.results).toBe(60);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  server.close();
});

describe.each(['a folder', 'a path on a server'])('from %s', (where) => {
  const root = () =>
    where === 'a folder' ? `${pathToFileURL(made.out)}/` : `http://127.0.0.1:${server.address().port}/some/project/`;

  async function open(name, options = {}) {
    const page = await browser.newPage(options);
    const faults = [];
    page.on('pageerror', ({ message }) => faults.push(message));
    page.on('console', (message) => faults.push(message.text()));
    await page.route(
      (url) => !url.href.startsWith(root()),
      (route) => faults.push(route.request().url()) && route.abort(),
    );
    await page.goto(root() + name);
    return { page, faults };
  }
  const names = (page) => page.locator('#view tbody .name > a').allInnerTexts();

  // Only loading and navigating depend on where the site lies.
  const testOnce = where === 'a folder' ? test : () => {};

  testOnce('every kind of page fits a phone, keeps names as text and asks for nothing outside', async () => {
    const hostile = made.namesIn('results').filter((name) => /hostile-70|Imported and/.test(made.read(name)));
    const pages = [
      ...readdirSync(made.out).filter((name) => name.endsWith('.html')),
      ...['models', 'machines', 'rankings'].flatMap(made.namesIn),
      ...hostile,
      `compare.html?${hostile.map((name) => `r=${name.slice('results/'.length, -'.html'.length)}`).join('&')}&r=../x`,
      `results.html?q=${encodeURIComponent(HOSTILE)}&page=-1&sort=constructor`,
    ];
    const { page, faults } = await open('index.html', { viewport: { width: 320, height: 700 } });
    for (const name of pages) {
      await page.goto(root() + name);
      if (name.startsWith('compare')) await page.waitForSelector('#view .actions');
      const seen = await page.evaluate(() => [document.documentElement.scrollWidth, document.images.length]);
      expect(seen, name).toEqual([320, 1]);
      expect(await page.title(), name).toContain(HOSTILE);
    }
    expect(await names(page)).toEqual(Array(2).fill(`${HOSTILE} ${HOSTILE}`));
    expect(faults).toEqual([]);
  });

  test('by keyboard alone: search, tick two results, and see them side by side', async () => {
    const { page, faults } = await open('index.html');
    async function tabTo(selector) {
      for (let presses = 0; presses < 150; presses++) {
        await page.keyboard.press('Tab');
        if (await page.evaluate((own) => document.activeElement.matches(own), selector)) return;
      }
      throw new Error(`Tab does not reach ${selector}.`);
    }
    async function follow(address) {
      await Promise.all([page.waitForURL(address), page.keyboard.press('Enter')]);
    }
    await tabTo('input');
    await page.keyboard.type('BETA ollama');
    await follow(/results\.html\?q=BETA\+ollama/);
    await tabTo('[type=checkbox]');
    await page.keyboard.press('Space');
    for (let presses = 0; !(await page.evaluate(() => document.activeElement.name === 'q')) && presses < 20; presses++)
      await page.keyboard.press('Shift+Tab');
    await page.keyboard.type('run-53');
    await tabTo('[type=checkbox]');
    await page.keyboard.press('Space');
    await tabTo('#tray .primary');
    await follow(/compare\.html/);
    const decode = page.locator('tr', { hasText: /^Decode/ });
    expect(await decode.innerText()).toMatch(/200[\s\S]*100 0\.500×/);
    expect(await page.locator('tr', { hasText: /^First token/ }).innerText()).toContain('no ratio: 100 vs 10 prompt');
    expect(faults).toEqual([]);
  });

  test('filters and pages are kept in the address, through a reload and Back', async () => {
    const { page } = await open('results.html');
    await page.getByLabel(/^Machine/).selectOption({ index: 2 });
    const machine = await page.getByLabel(/^Machine/).inputValue();
    expect(machine).toMatch(/^Alpha/);
    await page.getByRole('link', { name: 'Next' }).click();
    await page.reload();
    expect([await page.getByLabel(/^Machine/).inputValue(), (await names(page)).length]).toEqual([machine, 4]);
    await page.goBack();
    await expect.poll(async () => (await names(page)).length).toBe(50);
    await page.goBack();
    await expect.poll(() => page.locator('#status').innerText()).toBe('60 of 60.');
  });

  testOnce('a ranking is ordered by the metric in its address, and keeps its places under a filter', async () => {
    const name = made.namesIn('rankings').find((own) => made.read(own).includes('55 runs'));
    const { page } = await open(name);
    const chips = async () => (await names(page)).map((own) => own.split(' ')[0]);
    expect(await chips()).toEqual(['Beta', 'Alpha']);
    await page.getByLabel('Rank by').selectOption('Prefill');
    await page.reload();
    expect(await chips()).toEqual(['Alpha', 'Beta']);
    await page.getByLabel('Runtime').selectOption('ollama');
    expect(await page.locator('td.place').allInnerTexts()).toEqual(['2']);
    // Its first token is the soonest, but of a shorter prompt.
    await page.goto(`${root()}${name}?metric=ttft_ms`);
    expect(await page.locator('td.place').allInnerTexts()).toEqual(['1', '']);

    const withoutScript = await open(name, { javaScriptEnabled: false });
    expect(await names(withoutScript.page)).toHaveLength(2);
  });
});
