import { holds } from '../seal/folders.ts';

export const RUN_FILES = { plan: 'plan.json', host: 'host.json', journal: 'journal.jsonl', salt: 'salt' } as const;
export const EXTRACT_FILES = { extract: 'extract.json', detail: 'detail.json' } as const;
export const EXPERIMENT_FILE = 'experiment.json';
export const IMPORT_FILE = 'import.json';
export const QUALITY_FILE = 'quality.json';
export const LOAD_FILE = 'load.json';

/** One of a run's files may be lost, but a `plan.json` by itself can be anyone's. */
export function isRunFolder(folder: string): boolean {
  return holds(folder, RUN_FILES.journal) || (holds(folder, RUN_FILES.plan) && holds(folder, RUN_FILES.salt));
}
