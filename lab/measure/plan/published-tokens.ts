import { sum } from 'simple-statistics';
import { LabError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { mayPublishTokens } from '../../record/allowlist/transcripts.ts';
import type { Cell } from './plan.ts';

/** Refuses `--publish tokens` before anything is measured, where it could not be honoured afterwards. */
export function requirePublishableTokens({ settings, config, workload, tasks }: Cell): void {
  if (!settings.publish?.includes('tokens')) return;
  if (!mayPublishTokens(workload)) {
    throw new LabError(
      'bad_usage',
      'Tokens are published only for a bundled or published workload, since answers give their prompts away.',
      'Write `publish: true` in the workload, or leave --publish tokens out: aiglab audit reads a private run too.',
    );
  }
  const turnsOf = (at: number): number => 1 + (workload.definition.tasks?.[at]?.follow_ups?.length ?? 0);
  const perLane = sum(tasks.map((task, at) => turnsOf(at) * (settings.max_output_tokens ?? task.maxOutputTokens)));
  const most = perLane * config.concurrency * config.repetitions;
  if (most <= LIMITS.publishedTokens) return;
  throw new LabError(
    'bad_usage',
    `This run may write ${most} tokens, and the limit for publishing them is ${LIMITS.publishedTokens}.`,
    'Leave --publish tokens out, or run fewer tasks, lanes or repetitions. An audit needs only a few thousand.',
  );
}
