import { totalOf } from '../../analysis/statistics/describe.ts';
import { orNull } from '../../base/errors.ts';
import { KIB } from '../../base/units.ts';
import type { ProcessEntry, TcpSocket } from '../platform.ts';
import { numberIn, scaled } from '../values.ts';

/** Windows counts CPU time in units of 100 ns. */
const TICKS_PER_SECOND = 1e7;

export interface WindowsProcess extends ProcessEntry {
  /** As ISO 8601 in UTC, which sorts as text. */
  started: string | null;
  commandLine: string[] | null;
}

function objectsIn(lines: string): Record<string, unknown>[] {
  return lines.split('\n').flatMap((line) => orNull(() => JSON.parse(line.trim())) ?? []);
}

const countIn = (value: unknown): number | null => numberIn(String(value));

/** A process gets one string. Most programs split it at spaces outside quotes, and take `\"` for a quote. */
export function splitCommandLine(line: string): string[] {
  const words = line.match(/(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|[^\s"])+/g) ?? [];
  return words.map((word) =>
    word.replace(/(\\*)"/g, (_, { length }: string) => '\\'.repeat(Math.floor(length / 2)) + '"'.repeat(length % 2)),
  );
}

/** Instances of Win32_Process. The idle process, whose id is 0, is left out. */
export function parseProcesses(lines: string): Map<number, WindowsProcess> {
  const table = new Map<number, WindowsProcess>();
  for (const row of objectsIn(lines)) {
    const [pid, parent] = [countIn(row.ProcessId), countIn(row.ParentProcessId)];
    const ticks = totalOf([row.KernelModeTime, row.UserModeTime].map(countIn));
    if (!pid || parent === null || ticks === null) continue;
    table.set(pid, {
      parent,
      cpuSeconds: ticks / TICKS_PER_SECOND,
      started: typeof row.Started === 'string' && !Number.isNaN(Date.parse(row.Started)) ? row.Started : null,
      commandLine: typeof row.CommandLine === 'string' ? splitCommandLine(row.CommandLine) : null,
    });
  }
  // An orphan keeps its parent's id, which Windows soon gives to another process.
  for (const child of table.values()) {
    if (child.started !== null && (table.get(child.parent)?.started ?? '') > child.started) child.parent = 0;
  }
  return table;
}

/** `netstat -ano`. The state is in the user's language, so a listener is known by having no peer. */
export function parseSockets(text: string): TcpSocket[] {
  const rows = text.matchAll(/^ *TCP +\[?([\da-f.:]+?)(?:%\d+)?\]?:(\d+) +\S+:(\d+) .* ([1-9]\d*)\s*$/gm);
  return [...rows].map(([, address = '', port, peerPort, pid]) => ({
    pids: [Number(pid)],
    user: null,
    address: address === '0.0.0.0' || address === '::' ? '*' : address,
    port: Number(port),
    peerPort: Number(peerPort) || null,
  }));
}

/** The last cell of each row of `tasklist /FO CSV`, by pid. */
function lastCells(text: string): Map<number, string> {
  const rows = text.matchAll(/^".*?","(\d+)",(?:.*,)?"([^"]*)"\s*$/gm);
  return new Map([...rows].map(([, pid, cell = '']) => [Number(pid), cell]));
}

/** tasklist prints whole KiB, with the separator of thousands and the unit of the user's language. */
export function parseWorkingSets(text: string, pids: readonly number[]): number[] {
  const cells = lastCells(text);
  return pids.flatMap((pid) => scaled(numberIn(cells.get(pid)?.replace(/\D/g, '')), KIB) || []);
}

/** `tasklist /M`, which has a word such as N/A for a process that it may not look into. */
export function parseModules(text: string, pid: number): string[] | null {
  const names = lastCells(text).get(pid)?.split(',') ?? [];
  return names.some((name) => /\.dll$/i.test(name)) ? names : null;
}

/** Instances of the GPU Process Memory counters: one for each process and adapter, named `pid_1234_luid_...`. */
export function parseDedicatedBytes(lines: string, pids: readonly number[]): number | null {
  const own = objectsIn(lines).filter(({ Name }) => pids.some((pid) => String(Name).startsWith(`pid_${pid}_`)));
  return totalOf(own.map(({ DedicatedUsage }) => countIn(DedicatedUsage)));
}
