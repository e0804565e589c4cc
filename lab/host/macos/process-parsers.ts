import type { ProcessEntry, ProcessTable } from '../platform.ts';
import type { FileIdentity } from '../system.ts';

/** `ps -o pid= -o ppid= -o stat= -o time=`, where the time is minutes:seconds. Zombies, whose time reads 0, are left out. */
export function parseProcesses(text: string): ProcessTable {
  const table = new Map<number, ProcessEntry>();
  for (const [, pid, parent, minutes, seconds] of text.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(\d+):(\d+\.\d+) *$/gm)) {
    table.set(Number(pid), { parent: Number(parent), cpuSeconds: Number(minutes) * 60 + Number(seconds) });
  }
  return table;
}

/** `ps -o stat= -o lstart=`. */
export function parseStartTime(text: string): string | null {
  return /^ *[^Z\s]\S* +(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) *$/m.exec(text)?.[1] ?? null;
}

/** `lsof -F fDi`: each file starts with an `f` line, and has its device in hexadecimal. */
export function parseOpenFiles(text: string): FileIdentity[] {
  return text.split(/^f/m).flatMap((file) => {
    const device = /^D(0x[\da-f]+)$/m.exec(file)?.[1];
    const inode = /^i(\d+)$/m.exec(file)?.[1];
    return device && inode ? [{ device: BigInt(device), inode: BigInt(inode) }] : [];
  });
}
