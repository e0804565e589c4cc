import { KIB, MIB } from '../../base/units.ts';
import { numberIn, parseFields, scaled } from '../values.ts';

const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

export interface Size {
  bytes: number;
  /** One unit of the printed figure, which is rounded. */
  resolution: number;
}

/** Apple's tools print powers of 1024 as KB, MB and GB. */
export function parseSize(text: string | undefined): Size | null {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ([KMGT]?B)$/.exec(text ?? '') ?? [];
  const resolution = KIB ** UNITS.indexOf(unit);
  return amount === undefined ? null : { bytes: Math.round(Number(amount) * resolution), resolution };
}

/** `phys_footprint` by pid. The figure in a process's heading is another one. */
export function parseFootprints(text: string): Map<number, Size> {
  const footprints = new Map<number, Size>();
  let pid: number | undefined;
  for (const line of text.split('\n')) {
    const heading = /\[(\d+)\]: .*Footprint: /.exec(line);
    if (heading) pid = Number(heading[1]);
    const size = parseSize(parseFields(line).get('phys_footprint'));
    if (size && pid !== undefined) footprints.set(pid, size);
  }
  return footprints;
}

/** Bytes of each process of `ps -o rss=`. A zombie, which prints 0, is left out. */
export function parseRss(text: string): number[] {
  return text.split('\n').flatMap((line) => scaled(numberIn(line), KIB) || []);
}

/** A count of pages of `vm_stat`, in bytes. */
export function parseVmStat(text: string, key: string): number | null {
  const pageSize = numberIn(/page size of (\d+) bytes/.exec(text)?.[1]);
  return pageSize && scaled(numberIn(parseFields(text).get(key)?.replace(/\.$/, '')), pageSize);
}

export function parseFreePercent(text: string): number | null {
  return numberIn(/^System-wide memory free percentage: (\d+)%/m.exec(text)?.[1]);
}

/** The value of `vm.swapusage`, whose decimal mark follows the locale. */
export function parseSwapUsed(text: string | undefined): number | null {
  return scaled(numberIn(/\bused = ([\d.,]+)M/.exec(text ?? '')?.[1]?.replace(',', '.')), MIB);
}
