import { EXIT, LabError } from '../../base/errors.ts';
import { percent } from '../../base/phrases.ts';
import type { Quality, QualityFigures } from '../../record/generated/quality.ts';
import { formatNumber } from '../../report/numbers.ts';
import { describeText, formatDivergence, shortLabels } from '../../report/quality.ts';
import {
  planQuality,
  type QualityChoices,
  type QualityPlan,
  type QualityReproduction,
  reproduceQuality,
} from '../../reproduce/quality.ts';
import type { CommandResult } from '../command.ts';
import { table } from '../table.ts';
import { printableJson } from '../terminal.ts';
import { labelled } from '../views/labelled.ts';
import { qualityJson } from './quality.ts';

const FOR_RUNS_ONLY = {
  url: '--url',
  workload: '--workload',
  runtime: '--runtime',
  mtpGguf: '--mtp-gguf',
  allowOtherWeights: '--allow-other-weights',
};

function planLines({ original, weights }: QualityPlan): string[] {
  const described = (fetches: boolean): string[] => [
    ...new Set(weights.filter((own) => own.fetches === fetches).map(({ description }) => description)),
  ];
  return [
    ...labelled('Original', [original.id], { wraps: false }),
    ...labelled('Text', [describeText(original.record.text)]),
    ...labelled('Weights', described(false)),
    ...labelled('Download', described(true)),
  ];
}

function figuresTable({ original, result, agreements }: QualityReproduction): string {
  const cells = (own: QualityFigures | undefined): string[] =>
    own ? [formatDivergence(own.kl.mean), percent(own.same_top), formatNumber(own.perplexity)] : [];
  const rows = shortLabels(original.record).flatMap((label, at) => [
    [label, 'original', ...cells(original.analysis.results[at])],
    ['', 'reproduction', ...cells(result.quality.analysis.results[at]), agreements[at] ?? ''],
  ]);
  return table([['', '', 'mean KL', 'same top token', 'perplexity', ''], ...rows], { headings: 1 });
}

export async function reproduceQualityCommand(
  original: Quality,
  options: QualityChoices,
  isDryRun: boolean | undefined,
): Promise<CommandResult> {
  const [, flag] = Object.entries(FOR_RUNS_ONLY).find(([key]) => key in options) ?? [];
  if (flag) throw new LabError('unsupported_setting', `${flag} has no effect on a quality result.`, 'Leave it out.');
  if (isDryRun) {
    const plan = await planQuality(original, options);
    return {
      json: printableJson({ original_id: original.id, weights: plan.weights }),
      text: [...planLines(plan), '', 'Nothing was fetched or run.'].join('\n'),
    };
  }
  const reproduction = await reproduceQuality(original, options);
  const { weights, result, agreements, caveats } = reproduction;
  return {
    exitCode: agreements.includes('differs') ? EXIT.no : EXIT.done,
    json: printableJson({ original_id: original.id, weights, agreements, caveats, ...qualityJson(result) }),
    text: [
      ...planLines(reproduction),
      '',
      figuresTable(reproduction),
      '',
      ...labelled('Caveats', caveats),
      ...labelled('Public', [result.folder], { wraps: false }),
    ].join('\n'),
  };
}
