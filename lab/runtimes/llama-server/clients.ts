import { type JsonObject, jsonIn, objectOf } from '../../files/json-object.ts';
import type { CheckCode } from '../../record/generated/trial.ts';
import type { Client } from '../http/client.ts';
import { countOf, listOf } from '../http/fields.ts';
import type { SentRequest } from '../runtime.ts';

/** The task ids that our own work can use up. Requests, queries of /slots and decode steps share one counter. */
const IDS = { perRequest: 8, promptTokensPerStep: 32, perSecond: 2, ofOurProbes: 8 };

const taskOf = (slot: JsonObject): number => countOf(slot.id_task) ?? -1;

/** Detects other clients from llama-server's /slots, which it reads only before and after a repetition. */
export function clientWatcher(
  client: Client,
  path: string,
): (seeds: ReadonlySet<number>) => Promise<(requests: readonly SentRequest[]) => Promise<CheckCode>> {
  const slots = async (): Promise<JsonObject[]> => listOf(jsonIn((await client.probe(path))?.text ?? ''));
  /** The highest task id after the previous repetition, and how many more ids its last request may have used. */
  let mark: { task: number; at: number; spare: number } | undefined;
  let mayBeOurs = false;

  return async (seeds) => {
    const before = await slots();
    const wasBusy = !mayBeOurs && before.some((slot) => slot.is_processing);
    return async (requests) => {
      const after = await slots();
      const previous = mark;
      const costs = requests.map(({ prompt_tokens: prompt, completion_tokens: output }) =>
        prompt === null || output === null ? Infinity : IDS.perRequest + output + prompt / IDS.promptTokensPerStep,
      );
      mark = {
        task: Math.max(...after.map(taskOf)),
        at: performance.now(),
        spare: costs.reduce((most, cost) => Math.max(most, cost), 0),
      };
      // A request that we gave up on may still be running.
      mayBeOurs = requests.some(
        ({ failure }) => failure === 'timeout' || failure === 'stalled' || failure === 'oversized_stream',
      );
      if (before.length === 0 || after.length === 0) return 'not_reported';

      const newest = Math.max(...before.map(taskOf));
      const isForeign = (slot: JsonObject): boolean => {
        const seed = countOf(objectOf(slot.params).seed);
        return taskOf(slot) > newest && seed !== null && seeds.size > 0 && !seeds.has(seed);
      };
      const idle = previous
        ? previous.spare + IDS.ofOurProbes + ((mark.at - previous.at) / 1000) * IDS.perSecond
        : Infinity;
      const isOverspent =
        previous?.task === newest && mark.task - newest > costs.reduce((sum, cost) => sum + cost, idle);
      const isBusy = !mayBeOurs && after.some((slot) => slot.is_processing);
      if (wasBusy || isBusy || isOverspent || after.some(isForeign)) return 'other_client';
      // If the slots do not show our own requests, they would not show another client's either.
      return mark.task < 0 ? 'not_reported' : 'passed';
    };
  };
}
