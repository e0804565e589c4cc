// The hardware that an extract names must follow from its host, by the rules of any release.
import { GIB } from '../../base/units.ts';
import type { GpuDevice, HostSnapshot, PublicRecord } from '../../record/generated/detail.ts';
import type { Extract } from '../../record/generated/extract.ts';
import type { Problem } from '../answers.ts';
import { broken } from './differences.ts';
import { isOurs } from './extract-figures.ts';
import { sum } from './statistics.ts';

function hardwareKey({ chip, memory_gib }: Extract['hardware']): string | null {
  const words =
    chip
      ?.toLowerCase()
      .replace(/\((r|tm)\)/g, '')
      .match(/[a-z0-9]+/g) ?? [];
  return chip === null || memory_gib === null ? null : `${words.join('-')}-${memory_gib}gb`;
}

/** Whether memory that is sold in this size can leave so much usable, once firmware and the kernel have their part. */
function isSoldSize(gib: number, usableGib: number, kind: string | null): boolean {
  const isModules = Number.isInteger(gib) && /^1[01]{0,2}0*$/.test(gib.toString(2));
  return isModules && usableGib <= gib && usableGib >= gib * (kind === 'unified' ? 0.929 : 0.949);
}

/** Unless a discrete GPU ran the model, the hardware is the host's own chip and memory. */
function hostAsHardware(extract: Extract): object {
  const { hardware, host } = extract;
  const isHost = ['unified', 'system'].includes(hardware.memory_kind ?? '') || hardware.chip === host.cpu.brand.value;
  if (!isHost || hardware.chip === null) return {};
  const usable = host.memory.total_bytes.value === null ? null : host.memory.total_bytes.value / GIB;
  const stated = hardware.memory_gib ?? Number.NaN;
  const isRight =
    usable !== null &&
    (isSoldSize(stated, usable, host.memory.kind) || (!isOurs(extract) && Math.abs(stated - usable) < 1));
  const memory_gib = isRight ? stated : usable && Math.ceil(usable);
  return { chip: host.cpu.brand.value, memory_kind: host.memory.kind, memory_gib };
}

/** What the rest of the file says of `hardware`. */
export function restatedHardware(extract: Extract): object {
  return { lab_key: hardwareKey(extract.hardware), ...hostAsHardware(extract) };
}

/** Where the snapshot left it open, any GPU may be an integrated one, unless its name is a card's. */
function mayShareRam({ memory_kind, name }: GpuDevice): boolean {
  if (memory_kind.value !== null) return memory_kind.value === 'unified';
  return !/RX \d|Instinct|GeForce|DG[12]|Battlemage/.test(name.value ?? '');
}

/** The host's memory as the record has it. An extract may add what it knows of an integrated GPU. */
export function memoryIn({ host: { memory } }: Extract, serving: HostSnapshot | undefined): object {
  const [gpus, total] = [serving?.gpu.devices.value ?? [], serving?.memory.total_bytes.value ?? null];
  const isUnified = memory.kind === 'unified' && gpus.length > 0 && gpus.every(mayShareRam);
  const totals = gpus.filter(mayShareRam).map(({ vram_bytes }) => total && total + (vram_bytes.value ?? 0));
  return {
    kind: isUnified ? 'unified' : (serving?.memory.kind ?? null),
    total_bytes: { value: totals.find((bytes) => bytes === memory.total_bytes.value) ?? total },
  };
}

/** Hardware may always be left unknown. If it is named, it must be in the serving host, and be where the model ran. */
export function hardwareProblems(
  { hardware }: Extract,
  { identity }: PublicRecord,
  serving: HostSnapshot | undefined,
): Problem[] {
  const { chip, memory_gib: gib } = hardware;
  const { device, gpus: used } = identity.placement;
  const gpus = serving?.gpu.devices.value ?? [];
  const discrete = gpus.filter(({ memory_kind }) => memory_kind.value !== 'unified');
  const named = discrete.filter(({ name }) => name.value !== null && chip?.includes(name.value));
  const cards = gpus.filter((gpu) => !mayShareRam(gpu));
  const isOffCards =
    used.length > 0 && cards.length < gpus.length && !cards.some(({ name }) => used.includes(name.value ?? ''));
  const mayBeChip = device === 'cpu' || cards.length === 0 || isOffCards;
  const isChip = chip === serving?.cpu.brand.value;
  const installed = Math.ceil(sum(named.map(({ vram_bytes }) => vram_bytes.value ?? 0)) / GIB);
  return broken(
    ['hardware'],
    [
      [
        chip !== null && !(isChip ? mayBeChip : named.length > 0 && device !== 'cpu'),
        'chip',
        'is not what ran the model, by the record',
      ],
      [chip !== null && !isChip && (gib ?? 0) > installed, 'memory_gib', 'is more than those GPUs have'],
    ],
  );
}
