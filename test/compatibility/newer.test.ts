import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { compare, experiment, run, verify } from '../../lab/library/index.ts';
import { extractRun } from '../../lab/publish/run.ts';
import { planReproduction } from '../../lab/reproduce/reproduce.ts';
import { verifiedFolders } from '../../lab/review/verified-folders.ts';
import { declaredHost } from '../../lab/runtimes/server/placement.ts';
import { sealFolder } from '../../lab/seal/seal.ts';
import { scratchFolder } from '../support/scratch.ts';
import { readJson } from '../support/workspace.ts';
import { RELEASES } from './releases.ts';

const [{ path: frozen }] = RELEASES;
const RUN = readdirSync(frozen('private')).find((name) => name.endsWith('561d21d6'));
const IMPORT = readdirSync(frozen('public')).find((name) => name.startsWith('imported'));
const NEWER = /is of a newer format than this aiglab knows/;

const nextSchema = (file) => ({ schema: file.schema.replace(/\d+$/, '999') });
const next = (part) => (file) => ({ versions: { ...file.versions, [part]: 999 } });

/** A copy of the fixtures in which a later release has written one file, with a key that is unknown today. */
async function withNewer(name, change = nextSchema) {
  const out = scratchFolder();
  cpSync(frozen('private'), join(out, 'runs'), { recursive: true });
  cpSync(frozen('public'), join(out, 'extracts'), { recursive: true });
  const [file, folder] = [join(out, name), dirname(join(out, name))];
  writeFileSync(file, JSON.stringify({ ...readJson(file), ...change(readJson(file)), novelty: 1 }));
  if (existsSync(join(folder, 'SHA256SUMS'))) {
    rmSync(join(folder, 'SHA256SUMS'));
    await sealFolder(folder);
  }
  return { out, file, folder };
}

const UNREAD = {
  ok: false,
  results: [],
  unreadable: [{ message: expect.stringMatching(NEWER), remedy: 'Update aiglab.' }],
};

test.each([
  ['plan.json', nextSchema],
  ['plan.json', next('journal')],
  ['plan.json', next('methodology')],
  ['plan.json', next('detail')],
  ['host.json', nextSchema],
])('a run with a newer %s is neither passed nor failed, extracted nor resumed (%#)', async (name, change) => {
  const { out, folder } = await withNewer(`runs/${RUN}/${name}`, change);
  expect(await verify([folder])).toMatchObject(UNREAD);
  expect(await verify([frozen('public', RUN)], { source: folder })).toMatchObject(UNREAD);
  await expect(extractRun(folder, out)).rejects.toThrow(NEWER);
  const resumed = run(frozen('inputs/workload.yaml'), { runtime: 'native', repetitions: 6 }, { out, resume: true });
  await expect(resumed).rejects.toThrow(NEWER);
});

test.each([
  [`${RUN}/extract.json`, nextSchema],
  [`${RUN}/extract.json`, () => ({ methodology_version: '2.0.0-aiglab.999' })],
  [`${RUN}/detail.json`, nextSchema],
  ['frozen-ab/experiment.json', nextSchema],
  [`${IMPORT}/import.json`, nextSchema],
])('a newer %s says so to verify, compare, reproduce, sign and pack, also alone (%#)', async (name, change) => {
  const { file, folder } = await withNewer(`extracts/${name}`, change);
  for (const path of [folder, file]) {
    expect(await verify([path])).toMatchObject(UNREAD);
    await expect(compare([path])).rejects.toThrow(NEWER);
    await expect(planReproduction(path)).rejects.toThrow(NEWER);
  }
  await expect(verifiedFolders([folder], {})).rejects.toThrow(NEWER);
});

test("an experiment's newer journal is not resumed, nor taken for a source that differs", async () => {
  const { out } = await withNewer('runs/frozen-ab/plan.json');
  await expect(experiment(frozen('inputs/experiment.yaml'), { out, resume: true })).rejects.toThrow(NEWER);
  expect(await verify([join(out, 'extracts/frozen-ab')], { source: out })).toMatchObject(UNREAD);
});

test('a newer --server-host says so', async () => {
  const { file } = await withNewer(`runs/${RUN}/host.json`);
  await expect(declaredHost(file)).rejects.toMatchObject(UNREAD.unreadable[0]);
});
