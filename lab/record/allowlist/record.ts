import { LabError } from '../../base/errors.ts';
import { cacheOf } from '../cache.ts';
import type { PublicRecord } from '../generated/detail.ts';
import type { StoredCell } from '../generated/plan.ts';
import type { Outcome } from '../generated/trial.ts';
import { type Observations, observationsOf } from '../observations.ts';
import { checkerPluginsOf } from '../plugins.ts';
import type { SealedRun } from '../private-run.ts';
import { publicIdentity } from './identity.ts';
import { type NameFilter, nameFilter } from './names.ts';
import { mayPublishTokens, transcriptsOf } from './transcripts.ts';

/** The names in a bundled workload, or one that says `publish: true`, are public already. */
export function workloadNames(
  { bundled, definition }: StoredCell['workload'],
  privateWords: readonly string[],
): NameFilter['id'] {
  if (bundled || definition.publish) return (name) => name;
  const { id } = nameFilter(privateWords);
  // In the workload's own order, so that every arm of an experiment has the same stand-ins.
  const tasks = (definition.tasks ?? []).flatMap((task) => [task.id, task.case ?? task.id]);
  for (const name of [definition.id, definition.version, ...tasks]) id(name);
  return id;
}

type Heading = Omit<PublicRecord, 'config' | 'trials' | 'retries' | 'transcripts'>;

/** What a run and a load test both publish, and the run's one cell. */
export function publicHeadingOf(
  run: SealedRun,
  { start, identity, end, resumptions }: Observations,
): { heading: Heading; cell: StoredCell; publicId: NameFilter['id'] } {
  const [cell, otherCell] = run.plan.cells;
  if (!start || !identity || !end || !cell || otherCell) {
    throw new LabError(
      'unreadable_input',
      `${run.folder} is not the whole record of one run.`,
      'Name a folder that `aiglab run`, `aiglab load` or `aiglab experiment` sealed.',
    );
  }
  const publicId = workloadNames(cell.workload, start.private_words);
  const { definition, digest, bundled } = cell.workload;
  const checkers = checkerPluginsOf(definition);
  const heading = {
    run_id: start.run_id,
    source_seal_digest: run.sealDigest,
    started_at: start.at,
    ending: end.ending,
    resumptions,
    workload: {
      id: publicId(definition.id),
      version: publicId(definition.version),
      definition_sha256: digest,
      cache: cacheOf(cell),
      bundled,
      ...(checkers.length > 0 && { checker_plugins: checkers }),
      definition: definition.publish ? definition : null,
    },
    identity: publicIdentity(identity.identity, nameFilter(start.private_words), cell.settings),
    host: run.host,
  };
  return { heading, cell, publicId };
}

/**
 * The allowlist. A repetition, a config and a host snapshot are public by their closed schemas, which have no room for
 * private text; settings, logs and an identity's private part are never read from, and transcripts only on request.
 */
export async function publicRecordOf(run: SealedRun): Promise<PublicRecord> {
  if (run.plan.load)
    throw new LabError(
      'bad_usage',
      `${run.folder} is a load test, which has no repetitions.`,
      'Name a folder that `aiglab run` sealed.',
    );
  const observations = await observationsOf(run);
  const { retries, repetitions } = observations;
  const { heading, cell, publicId } = publicHeadingOf(run, observations);
  const publishesTokens = cell.settings.publish?.includes('tokens') && mayPublishTokens(cell.workload);
  const renamed = (outcome: Outcome): Outcome => ({
    ...outcome,
    task_id: publicId(outcome.task_id),
    case: outcome.case && publicId(outcome.case),
  });
  return {
    ...heading,
    ...(retries > 0 && { retries }),
    config: cell.config,
    trials: repetitions.map((repetition) => ({ ...repetition, outcomes: repetition.outcomes.map(renamed) })),
    ...(publishesTokens && { transcripts: await transcriptsOf(run) }),
  };
}
