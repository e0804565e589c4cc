import { quantileSorted } from 'simple-statistics';
import { LabError } from '../../base/errors.ts';
import { countedAttempts } from '../attempts.ts';
import { cacheOf } from '../cache.ts';
import type { PublicRecord } from '../generated/detail.ts';
import type {
  EndRecord,
  IdentityRecord,
  JournalRecord,
  OutcomeRecord,
  RepetitionRecord,
  StartRecord,
} from '../generated/journal.ts';
import type { Step } from '../generated/load.ts';
import type { PlannedRepetition, StoredCell } from '../generated/plan.ts';
import type { Outcome, Repetition } from '../generated/trial.ts';
import { checkerPluginsOf } from '../plugins.ts';
import type { RunFiles, SealedRun } from '../private-run.ts';
import { publicIdentity } from './identity.ts';
import { type NameFilter, nameFilter } from './names.ts';
import { mayPublishTokens, transcriptsOf } from './transcripts.ts';

interface Observations {
  start?: StartRecord;
  identity?: IdentityRecord;
  end?: EndRecord;
  resumptions: number;
  retries: number;
  repetitions: Repetition[];
  steps: Step[];
}

interface Journalled {
  slot: PlannedRepetition;
  attempts: Outcome[];
  /** The last record that closed it, and the attempts before that record. */
  closed?: { record: RepetitionRecord; attempts: Outcome[] };
}

export function percentiles(values: number[]): { p50: number; p90: number; p99: number } | null {
  if (values.length === 0) return null;
  const sorted = values.toSorted((a, b) => a - b);
  return { p50: quantileSorted(sorted, 0.5), p90: quantileSorted(sorted, 0.9), p99: quantileSorted(sorted, 0.99) };
}

/** The transcripts stay behind. Of them, only the spread of the gaps between chunks goes on. */
function withoutTranscripts({ outcome, transcripts }: OutcomeRecord): Outcome {
  const requests = outcome.requests.map((request, at) => {
    const times = transcripts[at]?.chunk_ms ?? [];
    const gaps = percentiles(times.slice(1).map((time, previous) => time - (times[previous] ?? time)));
    return gaps ? { ...request, chunk_gap_ms: gaps } : request;
  });
  return { ...outcome, requests };
}

export async function observationsOf({
  plan,
  records,
}: {
  plan: Pick<RunFiles['plan'], 'slots'>;
  records(): AsyncIterable<JournalRecord> | Iterable<JournalRecord>;
}): Promise<Observations> {
  const seen: Observations = { resumptions: 0, retries: 0, repetitions: [], steps: [] };
  const bySlot = new Map(plan.slots.map((slot): [number, Journalled] => [slot.number, { slot, attempts: [] }]));
  for await (const record of records()) {
    if (record.type === 'start') seen.start = record;
    else if (record.type === 'identity') seen.identity = record;
    else if (record.type === 'end') seen.end = record;
    else if (record.type === 'step') seen.steps.push(record.step);
    else if (record.type === 'resume') {
      seen.resumptions++;
      for (const { slot, attempts } of record.failed ?? []) if (bySlot.has(slot)) seen.retries += attempts;
    } else if (record.type === 'outcome') bySlot.get(record.slot)?.attempts.push(withoutTranscripts(record));
    else if (record.type === 'trial') {
      const found = bySlot.get(record.slot);
      if (found) found.closed = { record, attempts: [...found.attempts] };
    }
  }
  for (const { slot: planned, closed } of bySlot.values()) {
    if (!closed) continue;
    const { number, pair, seed, phase, index } = planned;
    const { type, slot, whole, ...observed } = closed.record;
    const { outcomes, wall_s } = countedAttempts(closed.attempts, observed.wall_s);
    if (phase === 'measured') seen.retries += closed.attempts.length - outcomes.length;
    outcomes.sort((a, b) => a.lane - b.lane);
    seen.repetitions.push({ slot: number, pair, seed, phase, index, ...observed, wall_s, outcomes });
  }
  seen.repetitions.sort((a, b) => a.slot - b.slot);
  return seen;
}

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
