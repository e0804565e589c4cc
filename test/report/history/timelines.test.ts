import { expect, test } from 'vitest';
import { historyView } from '../../../lab/cli/views/history.ts';
import { dataRows } from '../../../lab/report/columns.ts';
import { compare } from '../../../lab/report/compare/compare.ts';
import { headlinesOf } from '../../../lab/report/headlines/headlines.ts';
import { timelinesOf } from '../../../lab/report/history/timelines.ts';
import { renderReport } from '../../../lab/report/page/page.ts';
import { aiglab } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { publish } from '../compare/results.ts';

const folder = scratchFolder();
// Their ids run against their dates.
for (const [at, rate] of [50, 50.5, 38, 38.4].entries()) {
  await publish(folder, `run-${4 - at}`, [rate, rate * 1.01, rate * 0.99], {
    edit(made) {
      made.started_at = `2026-03-0${at + 1}T10:00:00.000Z`;
      made.config.labels = { build: `<b>${at + 1}` };
      Object.assign(made.identity.runtime, { version: at < 2 ? '1.0' : '1.1', threads: 2 + (at % 2) });
    },
  });
}

test('history names the step by a label, and says what else changed there', async () => {
  const { exitCode, stdout } = await aiglab(['history', folder, '--by', 'build', '--metric', 'decode', '--json']);
  expect([exitCode, JSON.parse(stdout).changes]).toMatchObject([
    0,
    [
      {
        ...{ metric: 'decode_tokens_per_s', before: '<b>2', after: '<b>3', ratio: expect.closeTo(0.76, 2) },
        also_changed: [{ field: 'runtime_version', before: '1.0', after: '1.1' }, { field: 'threads' }],
      },
    ],
  ]);
});

test('the terminal and the report draw it, and a comparison opens with it', async () => {
  const comparison = await compare([folder]);
  expect(historyView(timelinesOf(comparison.rows))).toMatch(/decode +██\|▂▂/);
  expect(headlinesOf(comparison)[0].claim).toBe('Decode fell by 24% between run-3 and run-2');
  expect(JSON.stringify(headlinesOf(comparison))).not.toContain('No clear lead');
  const page = renderReport(await compare([folder], { by: 'build' }));
  expect(page).toMatch(/id="history".*>-24%</s);
  expect(page).not.toMatch(/<b>\d/);
});

test('another machine, or other work, is another series and no step', async () => {
  const { rows } = await compare([folder]);
  for (const other of [
    { hardware: 'Other' },
    { case: 'long' },
    { figures: { decode_tokens_per_s: { ...rows[0].figures.decode_tokens_per_s, scope: 'other' } } },
    { conditions: { ...rows[0].conditions, concurrency: '8' } },
  ]) {
    const mixed = rows.map((row) => (row.runtime_version === '1.1' ? { ...row, ...other } : row));
    const timelines = timelinesOf(mixed, undefined, 'decode_tokens_per_s');
    expect(timelines.map(({ points, changes }) => [points.length, changes.length])).toEqual([
      [2, 0],
      [2, 0],
    ]);
  }
});

test('compare shows, sorts, filters and varies by date, version, label and setting', async () => {
  const ids = async (options) => (await compare([folder], options)).rows.map(({ source }) => source).join();
  expect(await ids({ sort: 'date' })).toBe('run-4,run-3,run-2,run-1');
  expect(await ids({ filter: ['date!=2026-03-01', 'runtime_version=1.0'] })).toBe('run-3');
  expect(await ids({ filter: ['threads=3'], sort: 'label.build' })).toBe('run-3,run-1');

  const { rows } = await compare([folder], { vary: 'build', baseline: '<b>1', show: ['date,threads'], sort: 'date' });
  expect(rows.map(({ ratio }) => ratio?.toFixed(2))).toEqual([undefined, '1.01', '0.76', '0.77']);
  expect(
    dataRows(rows)
      .slice(0, 2)
      .map((row) => row.slice(-3)),
  ).toEqual([
    ['label build', 'date', 'threads'],
    ['<b>1', '2026-03-01T10:00:00', '2'],
  ]);
  await expect(compare([folder], { by: 'biuld' })).rejects.toMatchObject({
    remedy: expect.stringContaining('"build"'),
  });
});
