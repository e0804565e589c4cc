import { CHECK_NAMES, reasonFor } from '../../record/checks.ts';
import { isPluginId } from '../../record/plugins.ts';
import { type Rules, rule, type SetupFacts } from './rule.ts';

/** What was measured, and by what. */
export const SETUP_RULES: Rules<SetupFacts> = {
  check_failed: rule(
    ({ checks }) =>
      CHECK_NAMES.filter((check) => checks[check].ok === false).map((check) => ({ check, cause: checks[check].code })),
    ({ check, cause }) => `Check ${check} failed: ${reasonFor(cause)}.`,
    null,
  ),
  plugged_in_runtime: rule(
    ({ record }) => isPluginId(record.identity.runtime.id),
    'The runtime is a plug-in, and no part of the lab. Its token counts, its own durations and its use of the settings are taken on its word, and a rerun needs its code.',
    'plugged-in runtime',
  ),
  shared_process: rule(
    ({ record }) => record.identity.runtime.shares_process,
    "The model ran in the lab's own process, so its memory includes the lab's, and work that blocks that process delays the lab's clock and samples.",
    "memory includes the lab's",
  ),
  synthetic_weights: rule(
    ({ record: { identity } }) => identity.model.synthetic && { drafts: identity.runtime.draft !== null },
    ({ drafts }) =>
      drafts
        ? 'The weights are synthetic: the answers are noise, and so are the drafts accepted and any speed that they gain.'
        : 'The weights are synthetic: speed and memory are real, but the answers are noise.',
    'synthetic weights',
  ),
  scalar_kernels: rule(
    ({ record }) => record.identity.runtime.backend === 'scalar',
    'The engine ran its scalar kernels, which are far slower than its vector ones.',
    'scalar kernels',
  ),
  dirty_harness: rule(
    ({ record }) => record.host.harness.lab_tree_dirty.value,
    'The measuring code had uncommitted changes, so its commit does not describe it.',
    'uncommitted harness',
  ),
};
