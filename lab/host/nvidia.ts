import { MIB } from '../base/units.ts';
import type { GpuDevice } from '../record/generated/host.ts';
import { gpuDevice } from './gpu-device.ts';
import type { System } from './system.ts';
import { nameIn, numberIn, readingOf, scaled } from './values.ts';
import { inSystem32 } from './windows/programs.ts';

const LINUX_FOLDERS = [
  '/usr/bin',
  '/usr/sbin',
  '/usr/local/bin',
  '/usr/lib/wsl/lib',
  '/usr/local/nvidia/bin',
  '/run/current-system/sw/bin',
];
const UNIFIED_CHIPS = /\b(GB10|Orin|Thor)\b/;

/** Cells by column name, less the unit. `[N/A]` and other bracketed words are left out. */
export type NvidiaRow = ReadonlyMap<string, string>;

/** Parses `--format=csv`, whose first line names the columns. */
export function parseNvidiaCsv(text: string): NvidiaRow[] {
  const [header = [], ...rows] = text
    .trim()
    .split('\n')
    .map((line) => line.split(',').map((cell) => cell.trim()));
  const columns = header.map((name) => name.replace(/ \[.*\]$/, ''));
  return rows
    .filter((cells) => cells.length === columns.length)
    .map((cells) => cells.map((cell, index): [string, string] => [columns[index] ?? '', cell]))
    .map((cells) => new Map(cells.filter(([, cell]) => !cell.startsWith('['))));
}

export function bytesIn(row: NvidiaRow, column: string): number | null {
  return scaled(numberIn(row.get(column)?.replace(/ MiB$/, '')), MIB);
}

export async function findNvidiaSmi(system: System): Promise<string | null> {
  const candidates =
    system.platform === 'win32'
      ? [inSystem32('nvidia-smi.exe')]
      : LINUX_FOLDERS.map((folder) => `${folder}/nvidia-smi`);
  const found = await Promise.all(candidates.map((path) => system.identify(path)));
  return candidates[found.findIndex((file) => file !== null && file !== 'missing')] ?? null;
}

export async function queryNvidia(system: System, program: string, question: string): Promise<NvidiaRow[]> {
  return parseNvidiaCsv((await system.run(program, [question, '--format=csv'])).stdout);
}

export async function nvidiaDevices(system: System): Promise<GpuDevice[]> {
  const program = await findNvidiaSmi(system);
  const rows = program ? await queryNvidia(system, program, '--query-gpu=name,driver_version,memory.total') : [];
  return rows
    .filter((row) => row.has('name'))
    .map((row) => {
      const name = nameIn(row.get('name'));
      const vram = bytesIn(row, 'memory.total');
      const kind = UNIFIED_CHIPS.test(name ?? '') ? 'unified' : vram === null ? null : 'dedicated';
      return gpuDevice('nvidia-smi --query-gpu', {
        name: readingOf(name, 'nvidia-smi --query-gpu=name'),
        memory_kind: readingOf(kind, "nvidia-smi --query-gpu: the chip's name, or that it has memory of its own"),
        vram_bytes: readingOf(vram, 'nvidia-smi --query-gpu=memory.total'),
        driver: readingOf(nameIn(row.get('driver_version')), 'nvidia-smi --query-gpu=driver_version'),
      });
    });
}
