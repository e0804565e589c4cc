import { seededRandom, shuffled } from '../base/random.ts';
import { canonicalDigest } from '../files/json.ts';
import type { Workload } from './load.ts';

/** A random `limit` of the items, in their order. With the same seed, a larger sample contains a smaller one. */
export function sampleOf<T>(items: T[], limit: number | undefined, seed: number): T[] {
  if (limit === undefined || limit >= items.length) return items;
  const chosen = new Set(shuffled([...items.keys()], seededRandom(seed)).slice(0, limit));
  return items.filter((_, index) => chosen.has(index));
}

/** A sample of a bundled workload gets another id, because the released id and version stand for all of its tasks. */
export function sampledWorkload(workload: Workload, limit: number | undefined, seed: number): Workload {
  const tasks = sampleOf(workload.tasks, limit, seed);
  if (tasks === workload.tasks) return workload;
  const { id, tasks: definitions } = workload.definition;
  const definition = {
    ...workload.definition,
    id: workload.bundled ? `${id}-sample` : id,
    tasks: sampleOf(definitions, limit, seed),
  };
  return { ...workload, definition, digest: canonicalDigest(definition), tasks };
}
