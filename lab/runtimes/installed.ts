import type { BuiltInRuntime } from '../record/generated/settings.ts';
import { RUNTIMES } from './registry.ts';

/** The runtimes that the lab can start by itself on this machine. */
export async function installedRuntimes(): Promise<BuiltInRuntime[]> {
  const found = await Promise.all(RUNTIMES.map(async ([id, { isInstalled }]) => ((await isInstalled?.()) ? [id] : [])));
  return found.flat();
}
