import { realSystem, type System } from './system.ts';

/** Keeps a Mac from sleeping while idle. `-w` ends caffeinate with this process, even after kill -9. */
export function keepAwake(system: System = realSystem): { release(): Promise<void> } {
  if (system.platform !== 'darwin') return { release: async () => {} };
  return { release: system.start('/usr/bin/caffeinate', ['-i', '-w', String(process.pid)]) };
}
