// What a policy judges. A run and a load test state the same facts in other places, and one rule reads both from here.
import { measuredRequests, succeeded } from '../analysis/load/requests.ts';
import { measuredOf } from '../analysis/repetition.ts';
import type { CheckName } from '../record/checks.ts';
import type { Config } from '../record/generated/config.ts';
import type { Detail } from '../record/generated/detail.ts';
import type { Extract } from '../record/generated/extract.ts';
import type { LoadRecord, LoadRequest, LoadTest } from '../record/generated/load.ts';

export interface Submission {
  /** Absent for a load test, which has no lanes, repetitions or confidence. */
  extract?: Extract;
  /** Absent for a bare extract. */
  record?: Pick<LoadRecord, 'identity' | 'workload'> & {
    config: Pick<Config, 'depth' | 'sampling' | 'extra_body' | 'unsent_settings'>;
  };
  workload: Pick<Extract['workload'], 'id' | 'version' | 'definition_sha256'>;
  runtime: { id: string; version: string | null };
  weights: string | null;
  checks: Record<CheckName, { ok: boolean | null }>;
  config: Pick<Extract['config'], 'context' | 'max_output_tokens' | 'temperature' | 'seed'>;
  isHarnessDirty: boolean | null;
  status: string;
  failedRequests: number;
  /** The measured requests that were answered. */
  answered: Pick<LoadRequest, 'prompt_tokens' | 'completion_tokens'>[];
  /** A server that the lab did not start shows its drafting only in what it counts. */
  countedDrafts: boolean;
}

export function submittedRun(extract: Extract, detail: Detail | undefined): Submission {
  return {
    extract,
    record: detail?.record,
    workload: extract.workload,
    runtime: extract.runtime,
    weights: extract.artifact_digest,
    checks: extract.identity_checks,
    config: extract.config,
    isHarnessDirty: extract.host.harness.lab_tree_dirty.value,
    status: extract.runtime_completion.status,
    failedRequests: extract.runtime_completion.requests_failed,
    answered: measuredOf(extract.repetitions)
      .flatMap(({ outcomes }) => outcomes.flatMap(({ requests }) => requests))
      .filter(({ ok }) => ok),
    countedDrafts: (detail?.record.trials ?? []).some(
      ({ outcomes, server_counters }) =>
        server_counters?.drafted || outcomes.some(({ requests }) => requests.some(({ draft }) => draft?.drafted)),
    ),
  };
}

export function submittedLoadTest({ record, analysis }: LoadTest): Submission {
  const { config, identity, steps } = record;
  const requests = steps.flatMap(measuredRequests);
  return {
    record,
    workload: record.workload,
    runtime: identity.runtime,
    weights: identity.model.digest,
    checks: analysis.checks,
    config: {
      ...config.sampling,
      context: config.context ?? identity.runtime.context,
      max_output_tokens: config.max_output_tokens,
    },
    isHarnessDirty: record.host.harness.lab_tree_dirty.value,
    status: record.ending,
    // The lab itself gives up on what a saturated runtime still holds, and to find that load is what the test is for.
    failedRequests: requests.filter(({ failure }) => failure !== null && failure !== 'unfinished').length,
    answered: requests.filter(succeeded),
    countedDrafts: steps.some(({ server_counters }) => server_counters?.drafted),
  };
}
