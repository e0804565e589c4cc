import { basename, dirname, join } from 'node:path';
import { complaints, copyOf, forge } from '../verify/support.ts';

/** Doubles a figure such as `steps[0].requests` in a copy of a stored file, seals the copy again, and verifies it. */
export async function complaintsOnceDoubled(file: string, figure: string) {
  const [result, name] = [dirname(file), basename(file)];
  // An experiment needs the extracts beside it.
  const copy = name === 'experiment.json' ? join(copyOf(dirname(result)), basename(result)) : copyOf(result);
  const keys = figure.match(/\w+/g);
  await forge(copy, name, (whole) => {
    keys.slice(0, -1).reduce((own, key) => own[key], whole)[keys.at(-1)] *= 2;
  });
  return complaints(copy);
}
