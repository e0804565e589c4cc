import { basename, resolve } from 'node:path';
import { LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import type { Packable } from '../publish/pack.ts';
import { openResults, requireVerified } from './review.ts';

export interface VerifiedFolder extends Packable {
  /** Undefined for an experiment's open journal and for a killed run, which are never sealed. */
  sealDigest: string | undefined;
}

/** The results at or below `paths`, with the extracts that experiments name. Nothing is shared unless all verify. */
export async function verifiedFolders(paths: readonly string[], options: Observed = {}): Promise<VerifiedFolder[]> {
  const folders: VerifiedFolder[] = [];
  for await (const opened of openResults(paths, { ...options, archives: false })) {
    const { path, verification, sealDigest, extract, imported, quality, load } = requireVerified(opened);
    const isPrivate = verification.kind === 'run';
    if (sealDigest === undefined && !isPrivate) {
      throw new LabError('bad_usage', `${path} is a bare file.`, 'Name a sealed folder, such as extracts/<run_id>.');
    }
    folders.push({
      path,
      name: extract?.run_id ?? load?.record.run_id ?? imported?.id ?? quality?.id ?? basename(resolve(path)),
      isPrivate,
      sealDigest,
    });
  }
  return folders;
}
