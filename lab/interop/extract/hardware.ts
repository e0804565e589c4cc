import { servingHost } from '../../analysis/serving-host.ts';
import { totalOf } from '../../analysis/statistics/describe.ts';
import { count } from '../../base/phrases.ts';
import { slug } from '../../base/slug.ts';
import { GIB } from '../../base/units.ts';
import type { GpuDevice, HostSnapshot, Placement, PublicRecord } from '../../record/generated/detail.ts';
import type { Extract } from '../../record/generated/extract.ts';
import { isIntegrated, isIntegratedName, isIntegratedRadeon } from '../../record/gpu-memory-kind.ts';
import { installedGib, memoryKindOf, usableMemory } from './memory.ts';
import { withReasons } from './reasons.ts';

type Device = Pick<Extract['hardware'], 'chip' | 'lab_key' | 'memory_gib' | 'memory_kind'>;

function deviceOf(chip: string | null, gib: number | null, kind: string | null): Device {
  const lab_key = chip === null || gib === null ? null : `${slug(chip)}-${gib}gb`;
  return { chip, lab_key, memory_gib: gib, memory_kind: kind };
}

const UNKNOWN = deviceOf(null, null, null);

function chipAndRam(brand: string | null, usableBytes: number | null, kind: string | null): Device {
  return deviceOf(brand, usableBytes && installedGib(usableBytes, kind), kind);
}

function osName({ product, version }: { product: string | null; version: string | null }): string | null {
  return product === null || version === null ? product : `${product} ${version}`;
}

function cardsInUse(cards: GpuDevice[], { device, gpus }: Placement): GpuDevice[] {
  if (gpus.length === 0) return device !== null && cards.length === 1 ? cards : [];
  const matches = gpus.flatMap((name) => cards.find((card) => card.name.value === name) ?? []);
  return matches.length === gpus.length ? matches : [];
}

/** A discrete GPU when the model is on it; the chip and its RAM for an integrated GPU and for CPU runs. */
function deviceThatRanTheModel(host: HostSnapshot, placement: Placement): Device {
  const { device, gpus } = placement;
  const [brand, devices, kind] = [host.cpu.brand.value, host.gpu.devices.value ?? [], memoryKindOf(host)];
  const cards = devices.filter((gpu) => !isIntegrated(gpu, brand));
  const used = cardsInUse(cards, placement);
  const isChipAlone = cards.length === 0 && (device === null || kind === 'unified');
  const isOnIntegrated =
    cards.length < devices.length && used.length === 0 && gpus.length > 0 && gpus.every(isIntegratedName);
  if (device === 'cpu' || isChipAlone || isOnIntegrated) return chipAndRam(brand, usableMemory(host).value, kind);
  const names = used.map(({ name }) => name.value);
  if (used.length === 0 || names.includes(null)) return UNKNOWN;
  const chip = names.length > 1 && new Set(names).size === 1 ? `${names.length}x ${names[0]}` : names.join(' + ');
  const bytes = totalOf(used.map(({ vram_bytes }) => vram_bytes.value));
  return deviceOf(chip, bytes && Math.ceil(bytes / GIB), 'dedicated');
}

export function hardwareOf(record: Pick<PublicRecord, 'identity' | 'host'>): Extract['hardware'] {
  const host = servingHost(record);
  return withReasons(
    { ...(host ? deviceThatRanTheModel(host, record.identity.placement) : UNKNOWN), os: host && osName(host.os) },
    host
      ? 'it could not be told which device ran the model, or that device could not be read'
      : "the server's machine is unknown",
  );
}

/** Today's name for the hardware in an extract of ours that has no record beside it. */
export function renamedHardware({ hardware, host }: Extract): Extract['hardware'] {
  const { chip, memory_gib: gib, memory_kind: kind, os } = hardware;
  const [brand, total] = [host.cpu.brand.value, host.memory.total_bytes.value];
  if (chip === null || brand === null || total === null) return hardware;
  if (chip === brand) return { ...hardware, ...chipAndRam(brand, total, kind) };
  if (!isIntegratedName(chip)) return hardware;
  // Release 0.1 took an integrated GPU for a card, and the RAM that is set aside for it for the card's memory.
  const setAside = isIntegratedRadeon(chip) ? (gib ?? 0) * GIB : 0;
  return { ...chipAndRam(brand, total + setAside, 'unified'), os };
}

interface Named {
  hardware: Extract['hardware'];
  host: { cpu: { logical_cores: { value: number | null } }; gpu: { cores: { value: number | null } } };
}

/** The name that people read and that comparisons group by. One chip is sold, and rented, with several counts of cores. */
export function hardwareName({ hardware, host }: Named): string | null {
  if (hardware.chip === null) return null;
  const name = hardware.memory_gib ? `${hardware.chip} ${hardware.memory_gib} GB` : hardware.chip;
  const [cores, gpuCores] = [host.cpu.logical_cores.value, host.gpu.cores.value];
  if (hardware.memory_kind === 'dedicated' || !cores) return name;
  return gpuCores ? `${name} (${cores} CPU + ${gpuCores} GPU cores)` : `${name} (${count(cores, 'logical core')})`;
}

export function recordedHardwareName(record: Pick<PublicRecord, 'identity' | 'host'>): string | null {
  const host = servingHost(record);
  return host && hardwareName({ hardware: hardwareOf(record), host });
}
