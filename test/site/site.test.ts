import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { site, verify } from '../../lab/library/index.ts';
import { exitCodeOfSite } from '../../lab/site/site.ts';
import { benchTest } from '../interop/importers/inputs.ts';
import { loadTest, queue } from '../load/support.ts';
import { qualityOf, sealed } from '../quality/support.ts';
import { scratchFolder } from '../support/scratch.ts';
import { bareFile, editJson, experimented } from '../verify/support.ts';
import { addResult, built, textOf } from './support.ts';

const linesOf = (page) =>
  [...page.querySelectorAll('#view tbody tr')].map((row) =>
    ['.place', '.name a', '.chosen'].map((cell) => textOf(row.querySelector(cell)).split(' ')[0]).join(' '),
  );
const failCheck = (own) => Object.assign(own.trials[0].checks, { artifact_hash: 'weights_changed' });

describe('a site of mixed results', async () => {
  const folder = join(scratchFolder(), 'results');
  for (const [at, speed] of [1, 1.1, 3].entries())
    await addResult(folder, `a${at}`, { machine: 'Alpha', speed, day: at });
  await addResult(folder, 'b', { machine: 'Beta', speed: 2 });
  await addResult(folder, 'c', { machine: 'Gamma', speed: 1.96 });
  await addResult(folder, 'other-quant', { machine: 'Alpha', speed: 9, quantization: 'Q4_0' });
  await addResult(folder, 'other-test', { machine: 'Alpha', speed: 9 }, (own) => (own.config.max_output_tokens = 128));
  await addResult(folder, 'random', { machine: 'Alpha', speed: 9 }, (own) => (own.identity.model.synthetic = true));
  await addResult(folder, 'unsound', { machine: 'Delta', speed: 9 }, failCheck);
  await addResult(folder, 'z-copy', { machine: 'Delta' }, (own) => {
    own.trials = JSON.parse(readFileSync(join(folder, 'b', 'detail.json'), 'utf8')).record.trials;
  });
  cpSync(join(folder, 'b', 'extract.json'), join(folder, 'a-bare.json'));
  editJson(join(await addResult(folder, 'edited', { machine: 'Edited' }), 'extract.json'), (own) => (own.notice = 'x'));
  const foreign = bareFile([benchTest()], 'bench.json');
  const made = await built([folder, foreign]);
  const rankings = made.namesIn('rankings').map(made.page);
  const main = rankings.find((page) => linesOf(page).length > 1);

  test('a setup stands at the median of its runs, with each run drawn, and an overlap is marked', () => {
    expect(linesOf(main)).toEqual(['1 Beta 200', '≈2 Gamma 196', '≈3 Alpha 110']);
    const [beta, , alpha] = main.querySelectorAll('.spread .range');
    // On a scale that ends at the greatest repetition, 315.
    const ends = (path) =>
      [...path.getAttribute('d').matchAll(/M(\d+) \d+H(\d+)/g)].map(([, ...x]) => x.map((own) => own * 0.315));
    const near = (...runs) => runs.map((run) => run.map((rate) => expect.closeTo(rate, 0)));
    expect(ends(beta)).toEqual(near([190, 210]));
    expect(ends(alpha)).toEqual(near([285, 315], [104.5, 115.5], [95, 105]));
  });

  test('another quantisation, another test and random weights each have a ranking of their own', () => {
    expect(rankings.map((page) => page.title.replace(' · Local LLM results', '')).sort()).toEqual([
      'Model (synthetic weights) Q8_0, test 1 · output limit 256',
      'Model Q4_0, test 1 · output limit 256',
      'Model Q8_0, test 1 · output limit 128',
      'Model Q8_0, test 1 · output limit 256',
    ]);
  });

  test('copies, unsound runs and imports are shown with the reason, and never ranked', () => {
    expect(made).toMatchObject({ results: 11, ranked: 8, imports: 1 });
    expect(textOf(made.pageOf('z-copy').querySelector('.notice'))).toContain('a copy of the measurements of b');
    expect(textOf(made.pageOf('unsound').querySelector('.notice'))).toContain('an identity check failed');
    const imported = made.namesIn('results').filter((name) => made.read(name).includes('Imported and unverified'));
    expect(imported).toHaveLength(1);
    expect(made.read(imported[0])).not.toMatch(/Figures verified|aiglab reproduce/);
  });

  test('a bare file gives way to its folder', () => {
    expect(made.duplicates).toEqual([{ path: join(folder, 'a-bare.json'), same_as: join(folder, 'b') }]);
  });

  test("what fails is listed without the keeper's paths, and nothing else of it is published", () => {
    expect([made.ok, exitCodeOfSite(made)]).toEqual([false, 1]);
    expect([...made.page('left-out.html').querySelectorAll('tbody tr > *')].map(textOf)).toEqual([
      'results/edited',
      'Failed verification',
      'extract.json does not match its checksum',
    ]);
    const files = readdirSync(made.out, { recursive: true }).filter((name) => /\.(html|js)$/.test(name));
    expect(
      files.filter((name) => made.read(name).includes(dirname(folder)) || made.read(name).includes('Edited')),
    ).toEqual([]);
  });

  test('every download verifies and is linked, and every link leads somewhere', async () => {
    const { ok, results } = await verify([join(made.out, 'downloads')]);
    expect([ok, results.length]).toEqual([true, 11]);
    const pages = readdirSync(made.out, { recursive: true }).filter((name) => name.endsWith('.html'));
    const targets = new Set(
      pages.flatMap((name) =>
        [...made.read(name).matchAll(/(?:href|src|action)="([^"#?]+)/g)].map(([, to]) => join(dirname(name), to)),
      ),
    );
    expect([...targets].filter((name) => !existsSync(join(made.out, name)))).toEqual([]);
    const unlinked = [...pages, ...made.namesIn('downloads')].filter((name) => !targets.has(name));
    expect(unlinked).toEqual(['compare.html']);
  });

  test('a policy leaves out what it refuses, copies and imports among it', async () => {
    const policy = bareFile({ max_output_tokens: 256, allow_copies: false }, 'policy.yaml');
    const paths = ['b', 'other-test', 'z-copy'].map((name) => join(folder, name));
    const { rejected, results, read } = await built([...paths, foreign], { policy });
    expect(rejected.map(({ reason, message }) => `${reason} ${message.split(':')[0]}`).sort()).toEqual(
      ['allow_copies', 'allow_imports', 'max_output_tokens'].map((rule) => `refused_by_policy ${rule}`),
    );
    expect([results, read('about.html')]).toEqual([1, expect.stringContaining('max_output_tokens: 256\nallow_copies')]);
  });
});

test('a step in time is named with what else changed', async () => {
  const folder = scratchFolder();
  for (const [day, speed] of [1, 1.01, 0.99, 0.7, 0.71, 0.7].entries())
    await addResult(folder, `r${day}`, { day, speed, version: day < 3 ? '1' : '2' });
  const step = textOf((await built([folder])).page('history.html').querySelector('.step'));
  expect(step).toMatch(/^Decode fell by 30% between 2026-01-03 and 2026-01-04\..*runtime version from 1 to 2/);
});

test('an experiment has its verdicts and one download for all its runs, and private runs stay private', async () => {
  const { out } = await experimented();
  const made = await built([out]);
  expect([made.ok, made.results, new Set(made.rejected.map(({ reason }) => reason))]).toEqual([
    true,
    2,
    new Set(['private']),
  ]);
  expect(textOf(made.pageOf('x').querySelector('table.plain tbody'))).toMatch(/new.*decode/);
  const { results } = await verify(made.namesIn('downloads').map((name) => join(made.out, name)));
  expect(results.map(({ kind, ok }) => ok && kind)).toEqual(['experiment', 'extract', 'extract']);
  expect(made.read('left-out.html')).not.toContain('runs/');

  await expect(site([join(out, 'runs')], { out: made.out })).rejects.toThrow('Name the extracts/ folder');
  expect(made.namesIn('results')).toHaveLength(3);
});

test('a quality result has a page, and stands beside the speed of the very same weights', async () => {
  const [folder, quality] = [scratchFolder(), qualityOf()];
  const { digest } = quality.record.candidates[0].model;
  await addResult(folder, 'timed', { model: 'm' }, (own) => Object.assign(own.identity.model, { digest }));
  const made = await built([folder, await sealed(quality)]);
  const kl = quality.analysis.results[0].kl.mean.toPrecision(3);
  expect(textOf(made.pageOf('q').querySelector('table.plain tbody tr'))).toContain(kl);
  expect(made.read(made.namesIn('rankings')[0])).toContain(`KL ${kl}`);
  expect(made).toMatchObject({ results: 2, models: 1, machines: 1 });
});

test('a load test is shown with its model and its machine, and has no place among runs', async () => {
  const { folder, steps } = await loadTest(await queue(), { concurrency: [2] });
  const made = await built([folder]);
  expect(made).toMatchObject({ ok: true, results: 1, ranked: 0, rejected: [] });
  const cells = [...made.page(made.namesIn('results')[0]).querySelectorAll('table.plain tbody tr > *')].map(textOf);
  expect(cells.slice(0, 2)).toEqual(['2', String(steps[0].requests)]);
  for (const subject of ['models', 'machines']) expect(made.read(made.namesIn(subject)[0])).toContain('Under load');
});

test('a cache hit is not ranked as a first token', async () => {
  const folder = scratchFolder();
  await addResult(folder, 'read', { machine: 'Alpha' });
  await addResult(folder, 'cached', { machine: 'Beta', speed: 2 }, (own) => {
    for (const { outcomes } of own.trials) outcomes[0].requests[0].prompt_cached_tokens = 99;
  });
  const { page, namesIn } = await built([folder]);
  const firstTokens = page(namesIn('rankings')[0]).querySelectorAll('[data-label="First token"]');
  expect([...firstTokens].map(textOf)).toEqual(['–', '210']);
});

describe('the folder of the site', () => {
  test('may lie among the inputs, forgets removed results, and keeps files of others', async () => {
    const folder = scratchFolder();
    const out = join(folder, 'site');
    await addResult(folder, 'a');
    const removed = await addResult(folder, 'b');
    mkdirSync(out);
    writeFileSync(join(out, 'CNAME'), 'mine');
    await site([folder], { out });
    rmSync(removed, { recursive: true });
    const made = await built([folder], { out });
    expect([made.results, made.namesIn('results').length, made.namesIn('downloads').length]).toEqual([1, 1, 1]);

    const before = readdirSync(out);
    await expect(site([join(folder, 'mistyped')], { out })).rejects.toMatchObject({ code: 'unreadable_input' });
    await expect(site([join(out, 'downloads')], { out })).rejects.toThrow('is an input');
    expect([readdirSync(out), made.read('CNAME'), made.namesIn('results').length]).toEqual([before, 'mine', 1]);
  });

  test('never replaces what it did not write', async () => {
    const out = scratchFolder();
    await addResult(join(out, 'results'), 'a');
    await expect(site([join(out, 'results')], { out })).rejects.toThrow('aiglab site did not write it');
    expect(readdirSync(out)).toEqual(['results']);
  });

  test('is written for no results only if that is allowed', async () => {
    const out = join(scratchFolder(), 'site');
    await expect(site([scratchFolder()], { out })).rejects.toThrow('holds no run');
    expect(existsSync(out)).toBe(false);
    expect((await built([scratchFolder()], { allowEmpty: true })).read('index.html')).toContain(
      'No result is here yet',
    );
  });
});
