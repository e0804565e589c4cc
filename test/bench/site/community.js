// Writes made-up results that all verify, and of which none is a copy. Those that are there already stay.
// Usage: node test/bench/site/community.js EXTRACT_FOLDER OUT COUNT [MODELS MACHINES]
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatJson } from '../../../dist/files/json.js';
import { publicFilesOf } from '../../../dist/publish/run.js';
import { sealFolder } from '../../../dist/seal/seal.js';
import { communityResult, recordIn } from '../../site/variants.js';

const [folder, out, count, models = 40, machines = 200] = process.argv.slice(2);
if (!count) throw new Error('Name an extract folder, a folder to fill, and a number of results.');
const original = recordIn(folder);
for (let serial = 0; serial < Number(count); serial++) {
  const own = join(out, `run-${serial}`);
  if (existsSync(join(own, 'SHA256SUMS'))) continue;
  mkdirSync(own, { recursive: true });
  const files = publicFilesOf(communityResult(original, serial, { models, machines }));
  for (const [name, value] of Object.entries(files)) writeFileSync(join(own, `${name}.json`), formatJson(value));
  await sealFolder(own);
}
