import { extractRun } from '../../publish/run.ts';
import { openSealedRun } from '../../record/private-run.ts';
import type { CommandResult } from '../command.ts';
import { labelled } from '../views/labelled.ts';
import { runSummary } from '../views/run-summary.ts';

export async function extractCommand(run: string, { out }: { out: string }): Promise<CommandResult> {
  if ((await openSealedRun(run)).plan.load) return (await import('./load.ts')).extractLoadCommand(run, out);
  const published = await extractRun(run, out);
  const { extract, detail, folder } = published;
  return {
    json: {
      run_id: extract.run_id,
      extract_dir: folder,
      extract_digest: detail.extract_digest,
      seal_digest: extract.source_seal_digest,
    },
    text: [runSummary(published), '', ...labelled('Public', [folder], { wraps: false })].join('\n'),
  };
}
