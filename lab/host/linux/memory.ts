import { KIB } from '../../base/units.ts';
import type { HostMemory } from '../../record/generated/host.ts';
import type { Reading } from '../../record/reading.ts';
import type { PressureLevel } from '../platform.ts';
import type { System } from '../system.ts';
import { numberIn, parseFields, readingOf, scaled } from '../values.ts';
import { memoryLimits } from './cgroup.ts';

// Linux has no such scale: these thresholds are ours, and the method states them.
const WARN = { freePercent: 10, stalledPercent: 5 };
const CRITICAL = { freePercent: 3, stalledPercent: 20 };
const PRESSURE_METHOD =
  `free percent and /proc/pressure/memory some avg10, where the kernel has it (1 normal; ` +
  `2 warn: under ${WARN.freePercent}% free or ${WARN.stalledPercent}% of the time stalled; ` +
  `4 critical: under ${CRITICAL.freePercent}% free or ${CRITICAL.stalledPercent}% stalled)`;

/** A `kB` line of /proc/meminfo or /proc/PID/status. */
export function bytesOf(fields: ReadonlyMap<string, string>, key: string): number | null {
  return scaled(numberIn(fields.get(key)?.replace(/ kB$/, '')), KIB);
}

function pressureLevel(freePercent: number | null, stalls: string | null): PressureLevel | null {
  const stalledPercent = numberIn(/^some avg10=(\S+)/m.exec(stalls ?? '')?.[1]);
  const reaches = (threshold: typeof WARN): boolean =>
    (freePercent !== null && freePercent < threshold.freePercent) ||
    (stalledPercent !== null && stalledPercent >= threshold.stalledPercent);
  if (reaches(CRITICAL)) return 4;
  if (reaches(WARN)) return 2;
  return freePercent === null ? null : 1;
}

export async function readMemory(system: System): Promise<Omit<HostMemory, 'kind' | 'kind_method'>> {
  const info = parseFields(system.readProc('meminfo'));
  const total = bytesOf(info, 'MemTotal');
  const limits = total ? await memoryLimits(system, total) : [];
  const shares = [{ limitBytes: total, availableBytes: bytesOf(info, 'MemAvailable') }, ...limits].map(
    ({ limitBytes, availableBytes }) => (limitBytes && availableBytes !== null ? availableBytes / limitBytes : NaN),
  );
  const share = Math.max(0, Math.min(1, ...shares));
  const freePercent = Number.isNaN(share) ? null : Math.round(share * 100);
  const [swap, freeSwap] = [bytesOf(info, 'SwapTotal'), bytesOf(info, 'SwapFree')];
  return {
    total_bytes: readingOf(total, '/proc/meminfo MemTotal (less than is installed, by what firmware and kernel keep)'),
    limit_bytes: readingOf(
      limits.length > 0 ? Math.min(...limits.map(({ limitBytes }) => limitBytes)) : null,
      'cgroup memory limit',
      "no limit below the machine's memory was found",
    ),
    free_percent: readingOf(
      freePercent,
      '/proc/meminfo MemAvailable, or the room under a cgroup limit if that is less',
    ),
    pressure_level: readingOf(pressureLevel(freePercent, system.readProc('pressure/memory')), PRESSURE_METHOD),
    swap_used_bytes: readingOf(
      swap === null || freeSwap === null ? null : Math.max(0, swap - freeSwap),
      '/proc/meminfo SwapTotal less SwapFree',
    ),
  };
}

/** Node cannot ask for it, but /proc gives our own size both in pages and in bytes. */
function pageSize(system: System): number | null {
  const bytes = bytesOf(parseFields(system.readProc('self/status')), 'VmSize');
  const pages = numberIn(system.readProc('self/statm')?.split(' ')[0]);
  return bytes && pages ? 2 ** Math.round(Math.log2(bytes / pages)) : null;
}

export function swappedOutBytes(system: System): Reading<number> {
  const pages = numberIn(parseFields(system.readProc('vmstat'), ' ').get('pswpout'));
  const size = pageSize(system);
  return readingOf(size && scaled(pages, size), '/proc/vmstat pswpout');
}
