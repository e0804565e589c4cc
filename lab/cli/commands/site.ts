import { join } from 'node:path';
import { count } from '../../base/phrases.ts';
import { type SiteOptions, type SiteResult, site } from '../../library/index.ts';
import { withoutControls } from '../../report/plain-text.ts';
import { exitCodeOfSite } from '../../site/site.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { labelled } from '../views/labelled.ts';

const MOST_NAMED = 5;

function auditLines({ audits }: SiteResult): string[] {
  if (!audits) return [];
  const { consistent, inconclusive, without_tokens: untold } = audits;
  const named = inconclusive
    .slice(0, MOST_NAMED)
    .map(({ path, reasons }) => withoutControls(`${path}: ${reasons.map(({ message }) => message).join(' ')}`));
  const more = inconclusive.length - named.length;
  return labelled('Audits', [
    `${consistent} consistent, ${inconclusive.length} inconclusive, ${untold} published without tokens.`,
    ...named,
    ...(more > 0 ? [`And ${more} more, which --json lists.`] : []),
  ]);
}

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
    ...auditLines(built),
    ...labelled('Shown', [shown.filter(Boolean).join(' ')]),
    ...labelled('Open', [join(options.out, 'index.html')], { wraps: false }),
  ];
  return { json: built, text: lines.join('\n'), exitCode: exitCodeOfSite(built) };
}
