// Published tokens stand for every measured request, so that nobody can choose which ones an audit sees.
import type { PublicRecord } from '../../record/generated/detail.ts';
import type { Problem } from '../answers.ts';
import { broken } from './differences.ts';
import { sum } from './statistics.ts';

export function transcriptProblems({ transcripts, trials }: PublicRecord): Problem[] {
  if (!transcripts) return [];
  const unseen = new Map<string, number>();
  for (const { slot, outcomes } of trials.filter(({ phase }) => phase === 'measured')) {
    for (const { lane, task_id, requests } of outcomes) unseen.set(`${slot} ${lane} ${task_id}`, requests.length);
  }
  const problems = transcripts.flatMap(({ slot, lane, task_id, turns }, at) => {
    const key = `${slot} ${lane} ${task_id}`;
    const requests = unseen.get(key);
    unseen.delete(key);
    const isMiscut = turns.some(
      ({ piece_lengths: lengths, reasoning, text }) => lengths && sum(lengths) !== reasoning.length + text.length,
    );
    return broken(
      ['record', 'transcripts', at],
      [
        [requests === undefined, 'task_id', 'is no measured attempt, or stands twice'],
        [requests !== undefined && requests !== turns.length, 'turns', 'are not as many as its requests'],
        [isMiscut, 'turns', 'have pieces that do not add up to their text'],
      ],
    );
  });
  const lack = `lack ${unseen.size} of the measured attempts`;
  return [...problems, ...broken(['record'], [[unseen.size > 0, 'transcripts', lack]])];
}
