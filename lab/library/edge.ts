import { explainFileError, LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';

/** Gives callers the errors that are promised: the signal's own reason after an abort, and a `LabError` for a failed write. */
export async function withPublicErrors<T>({ signal }: Observed, work: () => Promise<T>): Promise<T> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    throw signal?.aborted ? signal.reason : explainFileError(error);
  }
}

/** An empty list would verify, and one path would be read letter by letter. */
export function requirePaths(paths: readonly string[]): readonly string[] {
  if (Array.isArray(paths) && paths.length > 0 && paths.every((path) => typeof path === 'string')) return paths;
  throw new LabError('bad_usage', 'No list of paths is given.', "Give one or more, such as ['extracts'].");
}
