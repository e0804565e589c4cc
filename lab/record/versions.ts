import type { StoredPlan } from './generated/plan.ts';

/** What a new run records. A released number never changes its meaning. */
export const VERSIONS: StoredPlan['versions'] = { journal: 1, methodology: 2, detail: 1 };

/** Other harnesses write the same format with plain versions, such as 1.0.0, and rules of their own. */
export const METHODOLOGY_VERSION = `2.0.0-aiglab.${VERSIONS.methodology}`;

export const RUN_FILES = { plan: 'plan.json', host: 'host.json', journal: 'journal.jsonl', salt: 'salt' } as const;
export const EXTRACT_FILES = { extract: 'extract.json', detail: 'detail.json' } as const;
export const EXPERIMENT_FILE = 'experiment.json';
export const IMPORT_FILE = 'import.json';
export const QUALITY_FILE = 'quality.json';
export const LOAD_FILE = 'load.json';
