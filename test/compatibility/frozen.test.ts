import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { planExperiment } from '../../lab/experiment/plan/plan.ts';
import { compare, importFile, verify } from '../../lab/library/index.ts';
import { storedPlan } from '../../lab/measure/plan/plan.ts';
import { extractLoadTest } from '../../lab/publish/load.ts';
import { extractRun } from '../../lab/publish/run.ts';
import { readRunFiles } from '../../lab/record/private-run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { readJson } from '../support/workspace.ts';
import { complaints, copyOf } from '../verify/support.ts';
import { complaintsOnceDoubled } from './forgery.ts';
import { RELEASES } from './releases.ts';
import { brokenPromises, surface } from './surface.js';

const KINDS = {
  '0.1.0': ['run', 'extract', 'experiment', 'import'],
  '0.2.0': ['run', 'extract', 'experiment', 'import', 'load', 'quality'],
};

describe.each(RELEASES)('what release $version', ({ version, path }) => {
  const sums = (folder) => readFileSync(join(folder, 'SHA256SUMS'), 'utf8');
  const expectAsFrozen = ({ folder }) => expect(sums(folder)).toBe(sums(path('public', basename(folder))));

  test('stored still verifies, loose and in its archive, and gives the figures that it states', async () => {
    const report = await verify([path('private'), path('public'), path('signed.tgz')], { source: path('private') });
    const withoutSource = await verify([path('real')]);
    expect([report, withoutSource]).toMatchObject(Array(2).fill({ ok: true, unreadable: [] }));
    const sealed = ['private', 'public', 'real']
      .flatMap((part) => readdirSync(path(part)).map((name) => path(part, name)))
      .filter((folder) => existsSync(join(folder, 'SHA256SUMS')));
    const verified = [...report.results, ...withoutSource.results];
    expect(verified.map((result) => result.path)).toEqual(expect.arrayContaining(sealed));
    expect(new Set(verified.map(({ kind }) => kind))).toEqual(new Set(KINDS[version]));
    const packed = report.results.filter((result) => result.path.includes('signed.tgz'));
    expect(packed.map((result) => basename(result.path)).sort()).toEqual(readdirSync(path('public')).sort());

    const rows = (await compare([path('signed.tgz')])).rows.filter(({ imported }) => !imported);
    expect(rows.length).toBeGreaterThan(2);
    for (const { source, figures } of rows) {
      const { metrics } = readJson(path('public', source, 'detail.json')).analysis;
      expect(figures.decode_tokens_per_s.value).toBe(metrics.decode_tokens_per_s.included.median);
    }
  });

  test('measured is published again by the present method, from the same observations', async () => {
    const out = scratchFolder();
    for (const name of readdirSync(path('private'))) {
      const files = await readRunFiles(path('private', name));
      if (files.plan.experiment) continue;
      const [extract, file] = files.plan.load ? [extractLoadTest, 'load'] : [extractRun, 'detail'];
      const { record } = (await extract(files.folder, out))[file];
      expect(record).toEqual(readJson(path('public', name, `${file}.json`)).record);
    }
    expect(await complaints(out, { source: path('private') })).toBe('');
  });

  test.each([
    ['extract.json', 'metrics.decode_tokens_per_s.included.median'],
    ['extract.json', 'repetitions[1].outcomes[0].requests[0].completion_tokens'],
    ['detail.json', 'analysis.metrics.decode_tokens_per_s.included.median'],
    ['detail.json', 'analysis.metrics.ttft_ms.values[0].value'],
    ['experiment.json', 'comparisons[0].ratio'],
  ])('stored fails once %s is edited at %s, and sealed again', async (file, figure) => {
    const name = readdirSync(path('public')).find((own) => /frozen/.test(own) && existsSync(path('public', own, file)));
    expect(await complaintsOnceDoubled(path('public', name, file), figure)).toContain(figure);
  });

  test('read means the same', async () => {
    const { schema, versions, ...plan } = readJson(path('private/frozen-ab/plan.json'));
    expect(storedPlan(await planExperiment(path('inputs/experiment.yaml')))).toMatchObject(plan);
    expectAsFrozen(await importFile(path('inputs/llama-bench.md'), { out: scratchFolder() }));
  });

  test('offered is all there: commands, flags, exit codes, keys of files, exports', () => {
    expect(brokenPromises(readJson(path('surface.json')), surface())).toEqual([]);
  });
});

test('an addition breaks no promise, and a removal does', () => {
  expect(brokenPromises({ flags: ['--a'] }, { flags: ['--new', '--a'], more: ['x'] })).toEqual([]);
  expect(brokenPromises({ flags: ['--a', '--b'], gone: ['x'] }, { flags: ['--a'] })).toEqual(['flags: --b', 'gone: x']);
});

test('the decode rate of a real run of 0.1.0 is read over n - 1 tokens, from either of its files', async () => {
  const [name] = readdirSync(RELEASES[0].path('real'));
  for (const file of ['', 'extract.json']) {
    const { rows } = await compare([join(copyOf(RELEASES[0].path('real', name)), file)]);
    expect(rows[0].figures.decode_tokens_per_s.value).toBeCloseTo(163.6, 1);
  }
});
