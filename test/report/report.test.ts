import { parseHTML } from 'linkedom';
import { describe, expect, test } from 'vitest';
import { compare } from '../../lab/report/compare/compare.ts';
import { headlinesOf } from '../../lab/report/headlines/headlines.ts';
import { renderReport } from '../../lab/report/page/page.ts';
import { report } from '../../lab/report/report.ts';
import { abRuns, benchTest } from '../interop/importers/inputs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { workspace } from '../support/workspace.ts';
import { publish } from './compare/results.ts';

async function twoRuns(rates: number[], edit = (_) => {}) {
  const folder = scratchFolder();
  await publish(folder, 'a', [90, 100, 125]);
  await publish(folder, 'b', rates, { runtime: 'ollama', edit });
  return { folder, comparison: await compare([folder], { samples: true }) };
}

const ofFile = (content) => compare([workspace({ 'input.json': content }).path('input.json')]);
const pageOf = (comparison) => parseHTML(renderReport(comparison)).document;

describe('the answer', () => {
  test.each([
    [[200, 250, 400], 'Highest decode rate: ollama, at 250 tokens/s'],
    [[80, 125, 200], 'No clear lead in decode rate between ollama and native'],
    [[128], 'No clear lead in decode rate between ollama and native'],
  ])('to rates of %j is "%s"', async (rates, claim) => {
    expect(headlinesOf((await twoRuns(rates)).comparison)[0].claim).toBe(claim);
  });

  test('sums up many cases', async () => {
    const table =
      '| ctx | new greedy tok/s | old greedy |\n|-|-|-|\n| 1 | 40 | 20 |\n| 2 | 30 | 10 |\n| 3 | 20 | 20.1 |';
    expect(headlinesOf(await ofFile(table))[0]).toEqual({
      claim: 'Highest decode rate: new, in 2 of 3 cases',
      support: 'In those it has 2.00× to 3.00× the next figure. There is no clear lead in 1. Imported, unverified.',
    });
  });

  test('names no lead that a busy host may have made', async () => {
    const busy = (made) =>
      made.trials.map(({ checks }) => Object.assign(checks, { no_contention_during_run: 'busy_process' }));
    const [{ claim, support }] = headlinesOf((await twoRuns([20, 25, 25], busy)).comparison);
    expect([claim.startsWith('No clear lead'), support.includes('busy host')]).toEqual([true, true]);
  });

  test('ranks nothing that measured something else', async () => {
    const { comparison } = await twoRuns([500], (made) => Object.assign(made.config, { context: 512 }));
    expect(headlinesOf(comparison)).toEqual([
      { claim: '2 results, described and not ranked', support: expect.stringContaining('context 512 vs 4096') },
    ]);
  });

  test('is the verdict where there are pairs, and says that it was imported', async () => {
    const [{ claim, support }] = headlinesOf(await ofFile(abRuns('ABBAABBA')));
    expect(claim).toBe('“candidate” is better than “baseline” in decode (long)');
    expect(support).toMatch(/\+10\.\d%.*4 interleaved pairs.*drifted by -5\.0%.*Imported, unverified/);
  });
});

describe('the page', () => {
  test('draws every repetition in proportion, and names no path', async () => {
    const { folder, comparison } = await twoRuns([25, 50]);
    const dots = [...pageOf(comparison).querySelectorAll('#side-by-side figure:first-child .wide circle')];
    const [at90, at100, at125, at25, at50] = dots.map((dot) => Number(dot.getAttribute('cx')));
    expect(dots).toHaveLength(5);
    expect((at125 - at25) / (at100 - at90)).toBeCloseTo(10, 1);
    expect((at100 - at50) / (at50 - at25)).toBeCloseTo(2, 1);
    expect(renderReport(comparison)).not.toContain(folder);
    expect(pageOf(comparison).querySelector('pre').textContent).toBe('aiglab verify extracts/a');
  });

  test('has a section only where there is something to draw', async () => {
    const sectionsOf = (comparison) =>
      [...pageOf(comparison).querySelectorAll('section')].map(({ id }) => id).join(' ');
    expect(sectionsOf((await twoRuns([50])).comparison)).toBe(
      'choices side-by-side results run-order memory provenance',
    );
    expect(sectionsOf(await ofFile(abRuns('ABBA')))).toBe('verdicts-1 side-by-side results run-order provenance');
    expect(sectionsOf(await ofFile([benchTest(), benchTest({ n_depth: 4096 })]))).toContain('depth');
    expect(sectionsOf(await ofFile([benchTest({ avg_ts: null })]))).toBe('not-passed provenance');
  });

  test('keeps all text from inputs as text, in charts too', async () => {
    const { comparison } = await twoRuns([50, 60, 70]);
    const name = `"'></text></svg></title><img src=x> x="1.2345"`;
    for (const row of comparison.rows) Object.assign(row, { runtime: name + row.id, case: name, cautions: [name] });
    for (const source of comparison.sources)
      Object.assign(source, { path: `${name}.json`, warnings: [name], facts: { [name]: name } });
    const page = renderReport(comparison, { title: name });
    expect(page.replace(/aria-label="[^"]*"/g, '')).not.toContain('<img');
    expect(parseHTML(page).document.querySelector('.legend').textContent).toContain(name);
  });

  test('is never written over a file of another kind', async () => {
    await expect(report(['results'], { out: 'extract.json' })).rejects.toThrow('not the name of an HTML file');
  });
});

test("a runtime's own metrics are listed with their result", async () => {
  const { comparison } = await twoRuns([100, 100, 100], (made) => {
    made.identity.metrics = [{ id: 'expert_misses', unit: 'reads', direction: 'lower' }];
    for (const [at, { outcomes }] of made.trials.entries())
      outcomes[0].requests[0].custom = { expert_misses: 100 * (at + 1) };
  });
  expect(pageOf(comparison).querySelector('#source-2').textContent).toContain('expert_misses200 reads (100 to 300)');
});
