import { bundledWorkloads } from '../../workloads/bundled.ts';
import { loadWorkload } from '../../workloads/load.ts';
import type { CommandResult } from '../command.ts';
import { table } from '../table.ts';

export async function workloadsCommand(): Promise<CommandResult> {
  const workloads = await Promise.all(
    (await bundledWorkloads()).map(async ({ id, version, file }) => {
      const { definition, digest, tasks } = await loadWorkload(`${id}@${version}`);
      const { description = '', cache = 'cold' } = definition;
      return { id, version, description, cache, tasks: tasks.length, definition_sha256: digest, file };
    }),
  );
  const rows = workloads.map(({ id, version, tasks, cache, description }) => [
    id,
    version,
    String(tasks),
    cache,
    description,
  ]);
  return {
    json: { workloads },
    text: table([['Name', 'Version', 'Tasks', 'Cache', ''], ...rows], { rightAligned: [2], headings: 1 }),
  };
}
