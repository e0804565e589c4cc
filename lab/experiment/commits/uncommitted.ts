// A variant with a ref is built from its commit. Someone who has just edited a file expects that edit to be measured.
import { basename, dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { LabError } from '../../base/errors.ts';
import { readDefinition } from '../plan/plan.ts';
import { commitOf, git } from './git.ts';

export interface UncommittedChanges {
  /** The variants that are the checkout's commit, and so lack its changes. */
  variants: string[];
  /** Without the changes, nothing tells the variants apart. */
  areVariantsEqual: boolean;
}

/** Undefined if no variant is the commit that is checked out, or if no tracked file but the experiment's has changed. */
export async function uncommittedChanges(file: string): Promise<UncommittedChanges | undefined> {
  const { variants = {}, repository = '.' } = (await readDefinition(file)).value;
  const all = Object.entries(variants).map(([name, { ref, ...settings }]) => ({ name, ref, settings }));
  if (all.every(({ ref }) => ref === undefined)) return undefined;
  const checkout = resolve(dirname(file), repository);
  try {
    // Without the first flag, git would write to the checkout's index.
    const status = await git(checkout, ['--no-optional-locks', 'status', '--porcelain', '--untracked-files=no'], '');
    if (status.split('\n').every((line) => line === '' || basename(line.slice(3)) === basename(file))) return undefined;
    const head = await commitOf(checkout, 'HEAD');
    const lacking: string[] = [];
    for (const { name, ref } of all)
      if (ref !== undefined && (await commitOf(checkout, ref)) === head) lacking.push(name);
    if (lacking.length === 0) return undefined;
    const isAlike = all.every(({ settings }) => isDeepStrictEqual(settings, all[0]?.settings));
    return { variants: lacking, areVariantsEqual: isAlike && all.length > 1 && lacking.length === all.length };
  } catch (error) {
    // A bare repository has no changes, and the plan reports a wrong ref with its line.
    if (error instanceof LabError) return undefined;
    throw error;
  }
}
