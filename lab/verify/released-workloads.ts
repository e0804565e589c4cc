import { bundledWorkloads } from '../workloads/bundled.ts';
import { loadWorkload } from '../workloads/load.ts';

/** The digest of each bundled workload, by `id@version`. The one-file verifier is built with the answer in its place. */
export async function releasedWorkloads(): Promise<Record<string, string>> {
  const names = (await bundledWorkloads()).map(({ id, version }) => `${id}@${version}`);
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, (await loadWorkload(name)).digest])));
}
