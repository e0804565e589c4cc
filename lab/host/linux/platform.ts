import { NO_SUCH_PROCESS, type Platform } from '../platform.ts';
import type { System } from '../system.ts';
import { readingOf } from '../values.ts';
import { gpuGauge } from './gpu.ts';
import { HELD_METHOD, holds } from './held-files.ts';
import { linuxInquiry } from './inquiry.ts';
import { describeLinux } from './machine.ts';
import { readMemory, swappedOutBytes } from './memory.ts';
import { readPowerSource } from './power.ts';
import { parseBusySeconds, parseStat, readProcesses, statusGauge } from './processes.ts';

export function linuxPlatform(system: System): Platform {
  return {
    describe: () => describeLinux(system),
    rss: statusGauge(system, ['VmRSS'], 'resident set incl. mapped weights'),
    footprint: statusGauge(
      system,
      ['RssAnon', 'RssShmem', 'VmSwap'],
      "the nearest thing to macOS's footprint; excludes mapped weights",
    ),
    gpuMemory: () => gpuGauge(system),
    pressureLevel: async () => (await readMemory(system)).pressure_level,
    powerSource: () => readPowerSource(system),
    swappedOutBytes: async () => swappedOutBytes(system),
    processes: (known) => readProcesses(system, known),
    treeIntervalSeconds: 0.1,
    cpu: {
      method: '/proc/stat busy and stolen time, less /proc/PID/stat of the lab, its probes and the runtime',
      countsReaped: true,
      busySeconds: () => parseBusySeconds(system.readProc('stat')),
    },
    inquiry: linuxInquiry(system),
    async startTime(pid) {
      const stat = parseStat(system.readProc(`${pid}/stat`));
      const ticks = stat?.ended ? null : stat?.startTicks;
      return readingOf(ticks, '/proc/PID/stat starttime (clock ticks after boot)', NO_SUCH_PROCESS);
    },
    holds: { method: HELD_METHOD, check: (pid, file) => holds(system, pid, file) },
  };
}
