import { orNull } from '../../base/errors.ts';
import type { GpuDevice } from '../../record/generated/host.ts';
import { gpuDevice } from '../gpu-device.ts';
import { nameIn, numberIn, readingOf } from '../values.ts';
import { parseSize } from './memory-parsers.ts';

export const DISPLAYS = 'system_profiler SPDisplaysDataType';

function entriesOf(json: string): Record<string, unknown>[] {
  return orNull(() => JSON.parse(json).SPDisplaysDataType.filter((entry: unknown) => entry instanceof Object)) ?? [];
}

/** Copies named fields only: the rest has the serial numbers of monitors. */
export function parseDisplays(json: string): GpuDevice[] {
  return entriesOf(json).map((entry) => {
    const name = nameIn(entry.sppci_model);
    const vram = parseSize(String(entry.spdisplays_vram))?.bytes;
    const kind = /^Apple [AM]\d/.test(name ?? '') ? 'unified' : vram ? 'dedicated' : null;
    return gpuDevice(DISPLAYS, {
      name: readingOf(name, `${DISPLAYS} sppci_model`),
      cores: readingOf(numberIn(String(entry.sppci_cores)), `${DISPLAYS} sppci_cores`),
      memory_kind: readingOf(kind, `${DISPLAYS}: an Apple chip, or one with memory of its own`),
      vram_bytes: readingOf(vram, `${DISPLAYS} spdisplays_vram`),
    });
  });
}
