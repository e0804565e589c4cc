// What a journal says was observed, with each repetition's attempts gathered. It is still private.

import { quantileSorted } from 'simple-statistics';
import { countedAttempts } from './attempts.ts';
import type {
  EndRecord,
  IdentityRecord,
  JournalRecord,
  OutcomeRecord,
  RepetitionRecord,
  StartRecord,
} from './generated/journal.ts';
import type { Step } from './generated/load.ts';
import type { PlannedRepetition } from './generated/plan.ts';
import type { Outcome, Repetition } from './generated/trial.ts';
import type { RunFiles } from './private-run.ts';

export interface Observations {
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

export function gapPercentiles(values: number[]): { p50: number; p90: number; p99: number } | null {
  if (values.length === 0) return null;
  const sorted = values.toSorted((a, b) => a - b);
  return { p50: quantileSorted(sorted, 0.5), p90: quantileSorted(sorted, 0.9), p99: quantileSorted(sorted, 0.99) };
}

/** The transcripts stay behind. Of them, only the spread of the gaps between chunks goes on. */
function withoutTranscripts({ outcome, transcripts }: OutcomeRecord): Outcome {
  const requests = outcome.requests.map((request, at) => {
    const times = transcripts[at]?.chunk_ms ?? [];
    const gaps = gapPercentiles(times.slice(1).map((time, previous) => time - (times[previous] ?? time)));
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
