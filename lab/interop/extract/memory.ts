import { GIB } from '../../base/units.ts';
import type { HostSnapshot } from '../../record/generated/detail.ts';
import { isUnified, setAsideBytes } from '../../record/gpu-memory-kind.ts';
import { measured, type Reading } from '../../record/reading.ts';

/** The most that firmware and the kernel keep to themselves. A Jetson or a GB10 keeps more than a PC. */
const KEPT_SHARE = { system: 0.05, unified: 0.07 };

/** The RAM that programs can use, on the CPU or on an integrated GPU. */
export function usableMemory(host: HostSnapshot): Reading<number> {
  const [total, setAside] = [host.memory.total_bytes, setAsideBytes(host)];
  if (total.value === null || setAside === 0) return total;
  return measured(total.value + setAside, `${total.method}, plus what is set aside for the integrated GPU`);
}

export function memoryKindOf({ cpu, gpu, memory }: HostSnapshot): HostSnapshot['memory']['kind'] {
  return isUnified(gpu.devices.value ?? [], cpu.brand.value) ? 'unified' : memory.kind;
}

/**
 * The size that the memory is sold as: 4, 5, 6 or 7 times a power of two, if one lies just above what is usable.
 * Any other size, as of a virtual machine, is only rounded up.
 */
export function installedGib(usableBytes: number, kind: string | null): number {
  const usable = usableBytes / GIB;
  const step = Math.max(1, 2 ** Math.floor(Math.log2(usable)) / 4);
  const sold = Math.ceil(usable / step) * step;
  return usable >= sold * (1 - KEPT_SHARE[kind === 'unified' ? kind : 'system']) ? sold : Math.ceil(usable);
}
