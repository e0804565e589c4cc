import { groupBy } from '../../base/group.ts';
import { count, countedFromOne } from '../../base/phrases.ts';
import type { Exclusion } from '../../record/generated/detail.ts';
import { failedRequestsOf, requestsOf } from '../repetition.ts';
import { counted, type Rules, rule } from './rule.ts';

const CAUSES: Record<Exclusion['cause'], string> = {
  reload: 'a reload',
  paused: 'a pause, in which the lab was suspended',
  restarted: 'having run on more than one server process',
  failed_request: 'failed requests',
  contention: 'contention',
};

/** Whether the run measured what it set out to. */
export const RUN_RULES: Rules = {
  incomplete: rule(
    ({ record: { ending, config }, measured }) =>
      ending !== 'completed' && { ending, recorded: measured.length, planned: config.repetitions },
    ({ ending, recorded, planned }) =>
      `The run is incomplete: ${ending === 'interrupted' ? 'it was interrupted' : 'the runtime was lost'}, with ${recorded} of ${count(planned, 'measured repetition')} recorded.`,
    'incomplete run',
  ),
  resumed: rule(
    ({ record: { resumptions, retries = 0 } }) => resumptions > 0 && { resumptions, retries },
    ({ resumptions, retries }) =>
      `The run was resumed ${count(resumptions, 'time')}, so it has a gap${retries > 0 ? `, and ${count(retries, 'failed attempt')} had another try` : ''}.`,
    'resumed',
  ),
  requests_failed: rule(
    ({ measured }) => {
      const failed = measured.flatMap(failedRequestsOf).length;
      return failed > 0 && { failed, requests: measured.flatMap(requestsOf).length };
    },
    ({ failed, requests }) =>
      `${failed} of ${count(requests, 'request')} failed${failed < requests ? '. Rates come from the others, and accuracy from the answered tasks' : ''}.`,
    null,
  ),
  warmup_failed: rule(
    ({ record }) => counted(record.trials.filter(({ phase }) => phase === 'warmup').flatMap(failedRequestsOf)),
    (failed) => `${count(failed.count, 'warm-up request')} failed.`,
    'warm-up failed',
  ),
  excluded: rule(
    ({ exclusions }) =>
      groupBy(exclusions, ({ cause }) => cause).map((own) => ({
        cause: own[0].cause,
        repetitions: own.map(({ repetition }) => repetition),
      })),
    ({ cause, repetitions }) =>
      `Excluded for ${CAUSES[cause]}: repetition ${repetitions.map(countedFromOne).join(', ')}.`,
    null,
  ),
  think_not_applied: rule(
    ({ record: { config }, requests }) => {
      const streamed = requests.filter(({ first_chunk_kind: kind }) => kind !== null);
      const thought = streamed.filter(({ first_chunk_kind: kind }) => kind === 'reasoning').length;
      return streamed.length > 0 && config.think === (thought === 0) && { thought };
    },
    ({ thought }) =>
      thought > 0
        ? `Thinking was switched off, yet the model thought in ${count(thought, 'request')}.`
        : 'Thinking was switched on, yet no answer began with it.',
    'thinking not as asked',
  ),
  unsent_settings: rule(
    ({ record }) => record.config.unsent_settings?.map((setting) => ({ setting })),
    ({ setting }) => `The command has no placeholder for ${setting}, so that setting did not reach it.`,
    'a setting was not sent',
  ),
  plugged_in_checker: rule(
    ({ record }) => record.workload.checker_plugins !== undefined,
    'Answers were judged by a plug-in, which is no part of the lab. Its verdicts are taken on its word, its time counts in that of tasks and repetitions, and a rerun needs its code.',
    'plugged-in checker',
  ),
  unchecked_tasks: rule(
    ({ measured }) => {
      const unchecked = measured.flatMap(({ outcomes }) => outcomes).filter(({ checked }) => !checked);
      return counted([...new Set(unchecked.map(({ task_id }) => task_id))]);
    },
    (tasks) => `No checker for ${count(tasks.count, 'task')}: there, success only means that the request finished.`,
    null,
  ),
  several_cases: rule(
    ({ cases }) => counted(cases),
    (cases) => `The tasks fall into ${cases.count} cases, which one median mixes. detail.json has each case apart.`,
    null,
  ),
  fewer_slots: rule(
    ({ record: { identity, config } }) => {
      const { slots } = identity.runtime;
      return slots !== null && slots < config.concurrency && { slots, lanes: config.concurrency };
    },
    ({ slots, lanes }) =>
      `The runtime has ${count(slots, 'slot')} for ${lanes} lanes, so requests queued and first-token times include the wait.`,
    'requests queued',
  ),
};
