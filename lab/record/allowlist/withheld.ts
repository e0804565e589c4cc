import { join } from 'node:path';
import { RUN_FILES } from '../file-names.ts';
import { readJournal } from '../journal.ts';
import { readRunFiles } from '../private-run.ts';
import { publicModelNames } from './identity.ts';
import { nameFilter } from './names.ts';

/** The names of models that a private run or experiment has and its public files lack, for telling its owner. */
export async function withheldModelNames(folder: string): Promise<string[]> {
  const { plan } = await readRunFiles(folder);
  const unseen = new Map(plan.cells.map(({ id, settings }) => [id, settings]));
  const withheld = new Set<string>();
  let names = nameFilter([]);
  for await (const record of readJournal(join(folder, RUN_FILES.journal))) {
    if (record.type === 'start') names = nameFilter(record.private_words);
    const settings = record.type === 'identity' && unseen.get(record.cell);
    if (!settings) continue;
    const { model } = record.identity;
    const published = publicModelNames(model, names, settings);
    for (const key of ['ref', 'name'] as const) if (model[key] && published[key] === null) withheld.add(model[key]);
    unseen.delete(record.cell);
    if (unseen.size === 0) break;
  }
  return [...withheld];
}
