import { servingHost } from '../../analysis/serving-host.ts';
import { groupBy } from '../../base/group.ts';
import type { Detail } from '../../record/generated/detail.ts';
import type { Extract } from '../../record/generated/extract.ts';
import type { SourceRows } from './row.ts';

/** For a model that ran on a chip and its RAM: the chip, its cores, and to the byte the memory that the system has. */
export function machineOf(extract: Extract, detail: Detail | undefined): SourceRows['machine'] {
  const { cpu, gpu, memory } = (detail && servingHost(detail.record)) ?? extract.host;
  if (extract.hardware.chip !== cpu.brand.value || memory.total_bytes.value === null) return undefined;
  return {
    key: JSON.stringify(
      [cpu.brand, cpu.logical_cores, gpu.name, gpu.cores, memory.total_bytes].map(({ value }) => value),
    ),
    isBare: !detail,
  };
}

/**
 * A bare extract of release 0.1 does not say how much RAM was set aside for an integrated GPU, so it takes the name
 * that results with a record give to its machine, if they agree.
 */
export function withOneNamePerMachine(results: readonly SourceRows[]): SourceRows[] {
  const recorded = results.filter(({ machine }) => machine && !machine.isBare);
  const names = new Map(
    groupBy(recorded, ({ machine }) => machine?.key ?? '').map((group) => [
      group[0].machine?.key,
      [...new Set(group.map(({ rows }) => rows[0]?.hardware))],
    ]),
  );
  return results.map((result) => {
    const [hardware, other] = (result.machine?.isBare && names.get(result.machine.key)) || [];
    return hardware && !other ? { ...result, rows: result.rows.map((row) => ({ ...row, hardware })) } : result;
  });
}
