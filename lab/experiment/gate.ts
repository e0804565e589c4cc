import { cellLabel } from '../analysis/experiment.ts';
import type { Experiment } from '../format/generated/experiment.ts';

/** Why a gate says no. A cell that should have run and did not is no pass. */
export function gateObjections({ comparisons, outputs, cells }: Experiment): string[] {
  return [
    ...comparisons
      .filter(({ verdict }) => verdict === 'worse')
      .map((worse) => `${cellLabel(worse)} is worse${worse.case ? ` in ${worse.case}` : ''}`),
    ...outputs.filter(({ identical }) => identical === false).map((other) => `${cellLabel(other)} gives other outputs`),
    ...cells
      .filter(({ status }) => status !== 'completed' && status !== 'skipped')
      .map((cell) => `${cellLabel(cell)} was not completed`),
  ];
}
