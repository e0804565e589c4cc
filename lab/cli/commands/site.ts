import { join } from 'node:path';
import { count } from '../../base/phrases.ts';
import { type SiteOptions, site } from '../../library/index.ts';
import { withoutControls } from '../../report/plain-text.ts';
import { exitCodeOfSite } from '../../site/site.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { labelled } from '../views/labelled.ts';

export async function siteCommand(
  paths: string[],
  options: SiteOptions,
  context: CommandContext,
): Promise<CommandResult> {
  const built = await site(paths, { ...options, ...context });
  const { results, imports, ranked, rankings, models, machines, duplicates, rejected } = built;
  const shown = [
    `${count(results, 'result')}, of ${count(models, 'model')} on ${count(machines, 'machine')}.`,
    `${ranked} ranked, in ${count(rankings, 'ranking')}.`,
    imports > 0 && `${imports} imported and unverified.`,
    duplicates.length > 0 && `${count(duplicates.length, 'duplicate')} counted once.`,
  ];
  const leftOut = rejected.map(({ path, message }) =>
    withoutControls(message.includes(path) ? message : `${path}: ${message}`),
  );
  const lines = [
    ...labelled('Left out', leftOut, { wraps: false }),
    ...labelled('Shown', [shown.filter(Boolean).join(' ')]),
    ...labelled('Open', [join(options.out, 'index.html')], { wraps: false }),
  ];
  return { json: built, text: lines.join('\n'), exitCode: exitCodeOfSite(built) };
}
