import { EXIT, LabError } from '../../base/errors.ts';
import { importFile } from '../../library/index.ts';
import { fromImport, judgeImport } from '../../report/compare/from-import.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { printable } from '../terminal.ts';
import { importView } from '../views/import.ts';

export async function importCommand(
  files: string[],
  { out }: { out: string },
  { signal }: CommandContext,
): Promise<CommandResult> {
  const imports: object[] = [];
  const views: string[] = [];
  const unreadable: { path: string; message: string; remedy: string }[] = [];
  for (const path of files) {
    try {
      const { folder, imported } = await importFile(path, { out, signal });
      const loaded = fromImport(imported, folder, null);
      const judgement = judgeImport(imported);
      const results = imported.results.map((result, at) => ({
        ...result,
        figures: loaded.rows[at]?.figures,
        cautions: loaded.rows[at]?.cautions,
      }));
      imports.push({ folder, ...imported, results, comparisons: judgement?.comparisons ?? [] });
      views.push(importView(loaded, judgement));
    } catch (error) {
      // One unreadable file among several does not stop the others.
      if (files.length === 1 || !(error instanceof LabError) || error.exitCode !== EXIT.usage) throw error;
      unreadable.push({ path, message: error.message, remedy: error.remedy });
    }
  }
  return {
    json: { imports, unreadable },
    text: [...views, ...unreadable.map(({ message, remedy }) => printable(`${message}\n${remedy}`))].join('\n\n'),
    exitCode: unreadable.length > 0 ? EXIT.usage : EXIT.done,
  };
}
