import { attemptKey } from '../attempts.ts';
import type { PublishedTask, PublishedTranscript } from '../generated/detail.ts';
import type { OutcomeRecord } from '../generated/journal.ts';
import type { StoredCell } from '../generated/plan.ts';
import type { RunFiles } from '../private-run.ts';

/** An answer repeats its prompt, so it is only as public as the workload is. */
export function mayPublishTokens({ bundled, definition }: StoredCell['workload']): boolean {
  return bundled || definition.publish === true;
}

function publicTranscripts({ outcome, transcripts }: OutcomeRecord): PublishedTranscript[] {
  return transcripts.map((transcript, turn) => {
    const { prompt_sha256, opening, filler, text, reasoning, tool_calls, token_ids, piece_lengths } = transcript;
    // What a command prints is no stream, and may hold its paths and its log.
    const isGenerated = outcome.requests[turn]?.chunks !== null && outcome.requests[turn]?.failure === null;
    return {
      prompt_sha256,
      ...(opening && { opening }),
      ...(filler && { filler }),
      text: isGenerated ? text : '',
      reasoning: isGenerated ? reasoning : '',
      ...(tool_calls && { tool_calls }),
      token_ids,
      ...(isGenerated && piece_lengths && { piece_lengths }),
    };
  });
}

/** What the model wrote in each attempt that counts in a measured repetition. No error message is among it. */
export async function transcriptsOf({ plan, records }: RunFiles): Promise<PublishedTask[]> {
  const measured = plan.slots.filter(({ phase }) => phase === 'measured');
  const attempts = new Map(measured.map(({ number }) => [number, new Map<string, PublishedTask>()]));
  const closed = new Map<number, PublishedTask[]>();
  for await (const record of records()) {
    if (record.type === 'trial') closed.set(record.slot, [...(attempts.get(record.slot)?.values() ?? [])]);
    if (record.type !== 'outcome') continue;
    const { slot, outcome } = record;
    const { task_id, lane } = outcome;
    attempts.get(slot)?.set(attemptKey(outcome), { slot, task_id, lane, turns: publicTranscripts(record) });
  }
  return measured.flatMap(({ number }) => closed.get(number) ?? []);
}
