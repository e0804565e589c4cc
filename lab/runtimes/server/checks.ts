import { stat } from 'node:fs/promises';
import { platformOf } from '../../host/platforms.ts';
import { worstCheck } from '../../record/checks.ts';
import type { CheckCode, Checks } from '../../record/generated/trial.ts';
import type { SentRequest } from '../runtime.ts';
import { checkWeights } from '../weights.ts';
import type { Baseline, Server } from './identity.ts';
import type { Location } from './locate.ts';
import type { ModelProcess } from './model-process.ts';
import type { Observation } from './observe.ts';

/** One repetition's requests, and the observations before and after it. */
export interface Evidence {
  baseline: Baseline;
  /** After the previous repetition, or when the runtime was opened. */
  previous: Observation;
  before: Observation;
  after: Observation;
  requests: readonly SentRequest[];
  /** A request succeeded though the server cannot have read its whole prompt. */
  wasPromptCut: boolean;
  hasOtherModelAnswered: boolean;
  clients: CheckCode;
}

/** A Mac gives a process's start to the second. */
const CLOCK_SLACK_MS = 1000;

function verdict(isGood: boolean | null, otherwise: CheckCode): CheckCode {
  return isGood === null ? 'not_reported' : isGood ? 'passed' : otherwise;
}

/** Whether the values that are known are not all the same. */
const differ = (values: unknown[]): boolean => new Set(values.filter((value) => value !== null)).size > 1;

async function artifactHash(
  { baseline: { loaded, identity }, after }: Evidence,
  { served }: Server,
): Promise<CheckCode> {
  // A container's files can be reached only while its process lives.
  const isLost = loaded?.file.path.startsWith('/proc/') && after.location.modelProcess?.path !== loaded.file.path;
  const files = [isLost ? undefined : loaded, served.requested].flatMap((weights) => weights?.file ?? []);
  const isCovered = files.some(({ sha256 }) => identity.model.digest === `sha256:${sha256}`);
  const codes = await Promise.all(files.map(checkWeights));
  return worstCheck([...codes, isCovered ? 'passed' : 'weights_unknown']);
}

function manifestDigest({ baseline, before, after }: Evidence): CheckCode {
  const [recorded, ...seen] = [baseline, before, after].map(({ status }) => status.manifest);
  if (recorded === undefined) return 'no_manifest';
  return worstCheck(seen.map((digest) => verdict(recorded && digest ? digest === recorded : null, 'manifest_changed')));
}

/** A process that has read and closed its weights loaded the present file only if the file predates the process. */
async function isOlderThan(
  { pid, path }: ModelProcess,
  shards: string[] | undefined,
  { system }: Server,
): Promise<boolean> {
  const started = await platformOf(system).inspector.startedAt(pid);
  const stats = await Promise.all((shards ?? [path ?? '']).map((file) => stat(file).catch(() => undefined)));
  return started !== null && stats.every((file) => file !== undefined && file.ctimeMs < started + CLOCK_SLACK_MS);
}

function whyNoProcess({ isUnproven }: Location): CheckCode {
  return isUnproven ? 'process_unproven' : 'process_unknown';
}

async function servingRequested(evidence: Evidence, server: Server): Promise<CheckCode> {
  const { baseline, after, hasOtherModelAnswered } = evidence;
  if (hasOtherModelAnswered) return 'other_model_answered';
  const { requested, weightBytes, model } = server.served;
  const { modelProcess, pid } = after.location;
  const isOtherFile = differ([requested?.identity.digest ?? null, baseline.identity.model.digest]);
  // If the file is not mapped, the size that the server reports can still reveal other weights.
  const info = modelProcess?.evidence === 'holds' ? undefined : (baseline.loaded ?? requested)?.info;
  const isOtherSize = weightBytes && info && weightBytes !== info.weightBytes;
  const hasMoved = differ([baseline, after].map(({ status }) => status.path));
  const paths = [baseline, after].map(({ location }) => location.modelProcess?.path ?? null);
  const isSwapped = differ(paths) && !modelProcess?.path?.startsWith('/proc/');
  const isStale = modelProcess?.evidence === 'stale';
  if (isOtherFile || isOtherSize || hasMoved || isSwapped || isStale) return 'other_artifact';
  if (!modelProcess) return pid === null ? whyNoProcess(after.location) : 'weights_not_mapped';
  // A file that is named by its digest is the same whenever it was written.
  if (model.digest) return 'passed';
  if (!baseline.loaded) return 'weights_unknown';
  return modelProcess.evidence === 'holds' || (await isOlderThan(modelProcess, baseline.loaded.file.shards, server))
    ? 'passed'
    : 'weights_not_mapped';
}

function effectiveContext(
  { baseline, before, after, requests, wasPromptCut }: Evidence,
  { config }: Server,
): CheckCode {
  const wanted = config.context ?? baseline.status.context;
  const contexts = [before, after].flatMap(({ status }) => status.context ?? []);
  const ranOut = ({ done_reason: reason, prompt_tokens: prompt, completion_tokens: output }: SentRequest): boolean =>
    reason === 'length' &&
    prompt !== null &&
    output !== null &&
    output < config.max_output_tokens &&
    prompt + output >= Math.min(...contexts) - 1;
  if (wanted !== null && contexts.some((context) => context !== wanted)) return 'context_differs';
  if (wasPromptCut) return 'prompt_cut';
  const wasTooLong = ({ failure, prompt_tokens: prompt }: SentRequest): boolean =>
    failure === 'prompt_too_long' || (prompt ?? 0) > Math.min(...contexts);
  if (requests.some((request) => wasTooLong(request) || ranOut(request))) return 'context_too_small';
  return contexts.length > 0 ? 'passed' : 'not_reported';
}

function samplingTarget({ before: { location }, after }: Evidence): CheckCode {
  if (location.isMisdirected) return 'wrong_process';
  if (location.pid === null) return whyNoProcess(location);
  if (location.modelProcess) return 'passed';
  return after.location.modelProcess && location.target.descendants ? 'passed' : 'weights_not_mapped';
}

async function noReload({ previous, before, after, requests }: Evidence): Promise<CheckCode> {
  const seen = [previous, before, after];
  const wasUnloaded = seen.some(({ status }, at) => status.isResident === false && seen[at - 1]?.status.isResident);
  const sameness = await Promise.all(
    [previous, before].map(({ process, location }) => process?.checkIsSame() ?? whyNoProcess(location)),
  );
  if (sameness.includes('process_gone') && !after.process) return 'process_gone';
  const hasChanged =
    differ(seen.map(({ status }) => status.instance)) ||
    differ(seen.map(({ status }) => status.context)) ||
    differ(seen.map(({ location }) => location.modelProcess?.pid ?? null));
  if (wasUnloaded || hasChanged || sameness.includes('process_gone')) return 'reloaded';
  if (requests.some(({ failure }) => failure === 'runtime_gone')) return 'process_gone';
  return worstCheck(sameness);
}

/** The identity checks of one repetition. */
export async function checksOf(evidence: Evidence, server: Server): Promise<Checks> {
  const { before, after, clients } = evidence;
  const others = [before, after].map(({ status }) =>
    verdict(status.hasOtherModel === null ? null : !status.hasOtherModel, 'other_model'),
  );
  const isMapped = before.location.modelProcess?.evidence === 'holds' || null;
  return {
    artifact_hash: await artifactHash(evidence, server),
    manifest_digest: manifestDigest(evidence),
    serving_requested_artifact: await servingRequested(evidence, server),
    model_resident: verdict(before.status.isResident ?? isMapped, 'not_resident'),
    effective_context: effectiveContext(evidence, server),
    memory_sampling_target: samplingTarget(evidence),
    no_reload_during_run: await noReload(evidence),
    no_contention_during_run: worstCheck([...others, clients]),
  };
}
