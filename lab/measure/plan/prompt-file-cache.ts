// A file of prompts is sent as it is written wherever that can be done without timing the runtime's cache.
import { adapterOf } from '../../runtimes/registry.ts';
import { scheduleOf } from '../schedules/choose.ts';
import { type Cell, processKey } from './plan.ts';

export function isColdAsWritten({ settings, workload }: Cell): boolean {
  const { canSkipCache, startsPerRequest } = adapterOf(settings.runtime) ?? {};
  // A shared prefix needs the cache on.
  return !!startsPerRequest || (!!canSkipCache && workload.definition.shared_prefix_tokens === undefined);
}

function repeatsPrompts(cell: Cell): boolean {
  return scheduleOf(cell).attemptsPerTask * (cell.config.warmups + cell.config.repetitions) > 1;
}

/** Equal for cells whose prompts may meet in one cache. */
function cacheKey(cell: Cell): string {
  const { launch, runtime, url, model } = cell.settings;
  return launch ? processKey(cell) : JSON.stringify([runtime, url, model]);
}

/**
 * Makes a file of prompts cold, unless somebody chose its cache. It stays warm only if each prompt is sent once and
 * some runtime has no switch for its cache: there, a cold prompt would need another text. The cells are decided
 * together, so that they can be compared.
 */
export function chooseCacheOfPromptFile(cells: readonly Cell[]): void {
  const open = cells.filter(({ isWarmByDefault, cache }) => isWarmByDefault && cache === undefined);
  const sharesCache = new Set(open.map(cacheKey)).size < open.length;
  if (!(open.every(isColdAsWritten) || open.some(repeatsPrompts) || sharesCache)) return;
  for (const cell of open) Object.assign(cell, { cache: 'cold', keepsText: true } satisfies Partial<Cell>);
}
