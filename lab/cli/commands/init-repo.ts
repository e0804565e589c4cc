import { createRepository } from '../../site/repository/repository.ts';
import type { CommandResult } from '../command.ts';
import { labelled } from '../views/labelled.ts';

const NEXT = [
  'Read policy.yaml, and push the folder to GitHub.',
  'There, in Settings > Pages, set the source to GitHub Actions.',
  'CONTRIBUTING.md tells submitters the rest, and README.md how to see the site without GitHub.',
];

export async function initRepoCommand(folder: string, { title }: { title?: string }): Promise<CommandResult> {
  const repository = await createRepository(folder, { title });
  const { written, kept, warnings } = repository;
  const lines = [
    ...labelled('Written', written.length > 0 ? written : ['nothing'], { wraps: false }),
    ...labelled('Kept', kept, { wraps: false }),
    ...labelled('Warning', warnings),
    ...labelled('Next', NEXT),
  ];
  return { json: repository, text: lines.join('\n') };
}
