import { groupBy } from '../../base/group.ts';
import { joined } from '../../base/phrases.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import { CONFIGURATION_METRICS } from '../compare/figures.ts';
import type { Rows } from '../tables.ts';
import { type ConfigurationTest, metricKeyOf } from './configurations.ts';

const NAMES = [
  'model',
  'quantization',
  'runtime',
  'runtime_version',
  'hardware',
  'variant',
  'point',
  'weights',
  'imported',
  'status',
  'size_bytes',
] as const;

/** As in `decode_tokens_per_s@4096`, or `decode_tokens_per_s@long@0` where there are cases. */
const suffixOf = (test: ConfigurationTest): string => `@${joined([test.case, String(test.depth)], '@')}`;

/** One row for each configuration at full precision, with a column for each metric in each test, known or not. */
export function configurationData({ configurations }: ComparisonTable): Rows {
  const all = configurations.flatMap(({ tests }) => tests).sort((a, b) => a.depth - b.depth);
  const suffixes = groupBy(all, suffixOf).map(([test]) => suffixOf(test));
  const keys = CONFIGURATION_METRICS.map(metricKeyOf);
  const axes = Object.keys(configurations[0]?.ratios ?? {});
  const figures = keys.flatMap((key) => suffixes.map((suffix) => key + suffix));
  return [
    [
      ...NAMES,
      ...figures,
      'kl_mean',
      'kl_low',
      'kl_high',
      'same_top',
      ...axes.map((axis) => `ratio_${axis}`),
      'label',
      'unbeaten',
      'beaten_by',
      'why',
      'remarks',
    ],
    ...configurations.map((own) => {
      const tests = new Map(own.tests.map((test) => [suffixOf(test), test]));
      const { kl, same_top = null } = own.quality ?? {};
      return [
        ...NAMES.map((name) => own[name]),
        ...keys.flatMap((key) => suffixes.map((suffix) => tests.get(suffix)?.[key] ?? null)),
        ...(['mean', 'low', 'high'] as const).map((part) => kl?.[part] ?? null),
        same_top,
        ...axes.map((axis) => own.ratios[axis] ?? null),
        own.label,
        own.unbeaten,
        configurations[own.beaten_by ?? -1]?.label ?? null,
        own.why.join('; '),
        own.remarks.join('; '),
      ];
    }),
  ];
}
