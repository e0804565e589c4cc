import { checkSeal } from '../seal/check.ts';
import { MANIFEST_FILE } from '../seal/manifest.ts';
import { isSealed } from '../seal/sealed-run.ts';
import { type Answer, answer } from './answer.ts';
import type { Problem } from './differences.ts';

/** For a folder that should have a seal, so that a missing one fails. */
export async function checkBytes(folder: string, furtherProblems: readonly (Problem | string)[] = []): Promise<Answer> {
  if (!isSealed(folder)) return answer([`${MANIFEST_FILE} is missing`], '');
  const { fileCount, problems, ignored } = await checkSeal(folder);
  const aside = ignored.length > 0 ? `; ignored ${ignored.join(', ')}` : '';
  return answer(
    [...problems, ...furtherProblems],
    `${fileCount} ${fileCount === 1 ? 'file matches' : 'files match'} ${MANIFEST_FILE}${aside}`,
  );
}
