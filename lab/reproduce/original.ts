import { LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import type { Detail } from '../record/generated/detail.ts';
import type { Extract } from '../record/generated/extract.ts';
import { openResults, requireVerified } from '../review/review.ts';

/** A result to measure again. A stranger may have written every string in it. */
export interface Original {
  extract: Extract;
  /** A bare extract.json has none, and says less about its settings. */
  detail?: Detail | undefined;
  /** The private run that it was read from, if it was. */
  runFolder?: string | undefined;
}

/** Something that a reproduction needs and cannot find, with what the user can do about it. */
export class Missing {
  readonly what: string;
  readonly remedy: string;

  constructor(what: string, remedy: string) {
    this.what = what;
    this.remedy = remedy;
  }

  asListItem(): string {
    return `- ${this.what} ${this.remedy}`.replaceAll('\n', ' ');
  }
}

export async function openOriginal(path: string, options: Observed): Promise<Original> {
  let original: Original | undefined;
  let runFolder: string | undefined;
  for await (const opened of openResults([path], options)) {
    const { extract, detail, verification } = requireVerified(opened);
    if (!extract) continue;
    if (original && original.extract.run_id !== extract.run_id) {
      const message = `${path} holds several extracts, such as ${original.extract.run_id} and ${extract.run_id}.`;
      throw new LabError('bad_usage', message, 'Name the folder of one. Unpack an archive with tar -xzf.');
    }
    if (verification.kind === 'run') runFolder = opened.path;
    if (!original?.detail) original = { extract, detail };
  }
  if (original) return { ...original, runFolder };
  throw new LabError(
    'bad_usage',
    `${path} holds no extract.`,
    'Name an extract. An import or a load test does not say enough to be measured again or audited.',
  );
}
