import { MIB } from '../base/units.ts';
import type { GpuDevice } from '../record/generated/host.ts';
import { isIntegratedName, isIntegratedRadeon } from '../record/gpu-memory-kind.ts';
import { gpuDevice } from './gpu-device.ts';
import { nvidiaDevices } from './nvidia.ts';
import type { System } from './system.ts';
import { nameIn, readingOf, scaled } from './values.ts';

const METHOD = 'systeminformation gpu';
/** Where the driver states no size, Windows gives one of 32 bits, which stops here. */
const isCutOff = (mib: number): boolean => mib >= 4095 && mib < 4096;

function deviceOf(name: string, vramMib: number | null | undefined): GpuDevice {
  const isIntegrated = isIntegratedName(name);
  // Of an integrated GPU, only AMD's figure is RAM that is set aside. Intel's is a nominal one.
  const isSize = vramMib && !isCutOff(vramMib) && (!isIntegrated || isIntegratedRadeon(name));
  return gpuDevice(METHOD, {
    name: readingOf(name, METHOD),
    memory_kind: readingOf(isIntegrated ? 'unified' : null, `${METHOD}: the chip's name`),
    vram_bytes: readingOf(isSize ? scaled(vramMib, MIB) : null, METHOD),
  });
}

/** The GPUs of a system that has no sysfs. Remote desktops and docks add adapters that compute nothing. */
export async function inventoryGpus(system: System): Promise<GpuDevice[]> {
  const [nvidia, listed] = await Promise.all([nvidiaDevices(system), system.inventory('gpu')]);
  const others = (listed ?? []).flatMap(({ model, bus, vram }) => {
    const name = nameIn(model);
    if (name === null || nvidia.some((device) => device.name.value === name)) return [];
    const isVirtual = name.startsWith('Microsoft') || (bus === '' && !isIntegratedName(name));
    return isVirtual ? [] : [deviceOf(name, vram)];
  });
  return [...nvidia, ...others];
}
