// fixtures/0.1.0 has the example files of that release's manual, and in plans.json the cells that it made of each.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { planExperiment } from '../../../lab/experiment/plan/plan.ts';
import { verify } from '../../../lab/library/index.ts';
import { planRun } from '../../../lab/measure/plan/run-plan.ts';
import { readJson } from '../../support/workspace.ts';
import { copyOf } from '../../verify/support.ts';
import { RELEASES } from '../releases.ts';

const folder = copyOf(fileURLToPath(new URL('fixtures/0.1.0', import.meta.url)));
const checkers = [{ name: 'anagram', version: '1.0.0', check: () => ({ ok: true }) }];

/** The steps that the changelog gives. */
const oldQuick = (text: string) => text.replace('workload: quick', 'workload: quick@1.0.0');
const UPGRADES = {
  'drafting.yaml': oldQuick,
  'examples/experiments/quantisation.yaml': oldQuick,
  'examples/experiments/engine-cli.yaml': (text: string) => `${text}pairs: 6\n`,
};

test.each(Object.entries(readJson(folder, 'plans.json')))("0.1.0's %s plans the same cells", async (name, planned) => {
  const file = join(folder, name);
  const text = readFileSync(file, 'utf8');
  if (name in UPGRADES) writeFileSync(file, UPGRADES[name](text));
  const { cells } = await (/^workload:/m.test(text) ? planExperiment(file) : planRun(file, {}, checkers));
  expect(cells.map(({ id, workload, config }) => ({ id, digest: workload.digest, config }))).toMatchObject(planned);
});

test("0.1.0's example policy accepts its real runs, and refuses a workload that it does not name", async () => {
  const [{ path }] = RELEASES;
  const policy = join(folder, 'examples/policy.yaml');
  expect(await verify([path('real')], { policy })).toMatchObject({ ok: true, results: { length: 3 } });
  expect((await verify([path('public/frozen-ab')], { policy })).ok).toBe(false);
});
