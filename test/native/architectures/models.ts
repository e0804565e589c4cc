import { readFileSync } from 'node:fs';
import { seededRandom } from '../../../lab/base/random.ts';
import { convert, filesOfCheckpoint } from '../../models/support/checkpoint.ts';

/** From generate.py. These models go through conversion, so their tests cover that too. */
export const CHECKPOINTS = JSON.parse(readFileSync(new URL('checkpoints.json', import.meta.url), 'utf8'));

const random = seededRandom(3);
export const PROMPT = Array.from({ length: 280 }, () => Math.floor(300 + 290 * random()));

export const filesOf = (name, changes = {}) => filesOfCheckpoint(CHECKPOINTS[name], changes);

export async function converted(name, type = 'F32', changes = {}) {
  return (await convert(filesOf(name, changes), type)).path;
}
