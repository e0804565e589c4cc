import type { StoredPlan } from './generated/plan.ts';

/** What a new run records. A released number never changes its meaning. */
export const VERSIONS: StoredPlan['versions'] = { journal: 1, methodology: 2, detail: 1 };

/** Other harnesses write the same format with plain versions, such as 1.0.0, and rules of their own. */
export const METHODOLOGY_VERSION = `2.0.0-aiglab.${VERSIONS.methodology}`;
