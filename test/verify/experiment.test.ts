import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openResults, verify } from '../../lab/review/review.ts';
import { verifiedFolders } from '../../lab/review/verified-folders.ts';
import { complaints, copyOf, editJson, experimented, forge } from './support.ts';

const made = await experimented();

function copy() {
  const extracts = copyOf(join(made.out, 'extracts'));
  return { folder: join(extracts, 'x'), cell: join(extracts, made.experiment.cells[1].run.run_id) };
}

test('an experiment verifies against its runs, and brings each of its extracts once', async () => {
  expect(made.experiment.comparisons).toMatchObject([{ verdict: 'better' }, { verdict: 'equivalent' }]);
  for (const path of [made.folder, join(made.folder, 'experiment.json'), join(made.out, 'extracts')]) {
    const kinds = [];
    for await (const { verification } of openResults([path], { source: made.runFolder })) {
      kinds.push([verification.kind, verification.ok, verification.source.status]);
    }
    expect(kinds).toEqual(['experiment', 'extract', 'extract'].map((kind) => [kind, true, 'passed']));
  }
  expect(await verify([made.runFolder])).toMatchObject({ ok: true, results: [{ bytes: { status: 'not_checked' } }] });
  expect(await verifiedFolders([made.folder])).toHaveLength(3);
});

test.each([
  ['comparisons[0].verdict', (own) => Object.assign(own.comparisons[0], { verdict: 'worse' })],
  ['comparisons[0].ratio', (own) => Object.assign(own.comparisons[0], { ratio: 3 })],
  ['comparisons[0].interval[0]', (own) => own.comparisons[0].interval.fill(1.9, 0, 1)],
  ['comparisons lacks one for cells[1]', (own) => own.comparisons.pop()],
  ['descriptions[0].ratio', (own) => Object.assign(own.descriptions[0], { ratio: 30 })],
  ['cells[1].status', (own) => Object.assign(own.cells[1], { status: 'skipped' })],
  ['cells[1].status is completed, but it names no run', (own) => Object.assign(own.cells[1], { run: null })],
  ['cells[0].figures.requests', (own) => Object.assign(own.cells[0].figures, { requests: 99 })],
  ["cells[1].run is another cell's too", (own) => Object.assign(own.cells[1], { run: own.cells[0].run })],
  ['comparisons[0].ratio', ({ cells: [a, b] }) => ([a.run, b.run] = [b.run, a.run])],
  ['design.family', (own) => Object.assign(own.design, { family: 0 })],
])('an edit that shows at %s fails, also when resealed', async (expected, edit) => {
  const [resealed, edited] = [copy(), copy()];
  await forge(resealed.folder, 'experiment.json', edit);
  expect(await complaints(resealed.folder)).toContain(expected);
  editJson(join(edited.folder, 'experiment.json'), edit);
  expect(await complaints(edited.folder)).toContain('experiment.json does not match its checksum');
});

test('an extract that is missing, or was edited and resealed, fails the experiment', async () => {
  const [missing, forged] = [copy(), copy()];
  rmSync(missing.cell, { recursive: true });
  expect(await complaints(missing.folder)).toMatch(/cells\[1\].run names .*, which is missing/);
  await expect(verifiedFolders([missing.folder])).rejects.toMatchObject({ code: 'verification_failed' });
  await forge(forged.cell, 'detail.json', ({ record }) => Object.assign(record.config, { timeout_s: 1 }));
  expect(await complaints(forged.cell)).toBe('');
  expect(await complaints(forged.folder)).toContain('cells[1].run has other digests');
});

test('a cell that was dropped with all its figures shows only against the private plan', async () => {
  const { folder } = copy();
  await forge(folder, 'experiment.json', (own) =>
    Object.assign(own, { cells: own.cells.slice(0, 1), comparisons: [], descriptions: [], accuracy: [], outputs: [] }),
  );
  expect(await complaints(folder)).toBe('');
  expect(await complaints(folder, { source: made.out })).toContain('cells[1] is missing, but the private plan gives');
});
