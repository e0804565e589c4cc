import { count } from '../../base/phrases.ts';
import { type Obstacle, placeOf } from '../../experiment/plan/obstacles.ts';
import type { ExperimentPlan } from '../../experiment/plan/plan.ts';
import { tokensToProcess } from '../../experiment/plan/tokens.ts';
import { cutShort } from '../../measure/plan/rounds.ts';
import { previewOf } from '../../measure/preview.ts';
import { gatedMetricsOf } from '../../record/design.ts';
import type { CommandResult } from '../command.ts';
import { table } from '../table.ts';
import { prose } from '../terminal.ts';
import { labelled } from './labelled.ts';
import { obstacleLines } from './obstacles.ts';
import { orderNotes } from './order.ts';
import { previewLines } from './preview.ts';

/** Shows what is sure to run: with `pairs: auto`, the pairs up to the first look. */
export function dryRun(whole: ExperimentPlan, obstacles: readonly Obstacle[]): CommandResult {
  const blocked = new Map(obstacles.map(({ cell, message }) => [cell, message]));
  const sure = cutShort(whole, ({ config }) => config.stopping?.looks[0]);
  const plan = { ...sure, slots: sure.slots.filter(({ cell }) => !blocked.has(cell)) };
  const { id, design } = plan.experiment;
  const tokens = tokensToProcess(plan);
  const cells = plan.cells.map((cell, at) => {
    const slots = plan.slots.filter((slot) => slot.cell === cell.id);
    const warmups = slots.filter(({ phase }) => phase === 'warmup').length;
    const { variant, axes } = cell;
    return {
      number: at + 1,
      id: cell.id,
      variant,
      axes,
      skipped: slots.length === 0 && !blocked.has(cell.id),
      cannot_run: blocked.get(cell.id) ?? null,
      warmups,
      repetitions: slots.length - warmups,
      ...tokens[at],
    };
  });
  const preview = previewOf(plan);
  const numberOf = new Map(cells.map((cell) => [cell.id, cell.number]));
  const order = plan.slots.map(({ cell, phase }) =>
    phase === 'warmup' ? `(${numberOf.get(cell)})` : numberOf.get(cell),
  );
  const total = (key: 'prompt_tokens' | 'output_tokens'): number => tokens.reduce((sum, own) => sum + own[key], 0);
  const figure = (value = 0): string => value.toLocaleString('en-US');
  const rows = cells.map((cell) => [
    String(cell.number),
    cell.skipped ? `${cell.id} (skipped)` : cell.cannot_run ? `${cell.id} (cannot run)` : cell.id,
    ...[cell.warmups, cell.repetitions, cell.prompt_tokens, cell.output_tokens].map(figure),
  ]);
  return {
    json: {
      id,
      design,
      cells,
      order: plan.slots,
      prompt_tokens: total('prompt_tokens'),
      output_tokens: total('output_tokens'),
    },
    text: [
      prose(
        `${id}: ${
          design.baseline === null
            ? 'a sweep'
            : `an A/B by ${gatedMetricsOf(design)
                .map(({ metric }) => metric)
                .join(' and ')}`
        } of ${count(cells.length, 'cell')}. Nothing was run.`,
      ),
      '',
      table([['', 'cell', 'warm-ups', 'repetitions', 'prompt tokens', 'output tokens'], ...rows], {
        indent: '  ',
        headings: 1,
        rightAligned: [0, 2, 3, 4, 5],
      }),
      '',
      ...obstacleLines(obstacles, plan.cells.map(placeOf)),
      ...labelled('Order', [`${order.join(' ')}, with warm-ups in brackets`, ...orderNotes(design, cells.length)]),
      ...labelled('Tokens', [
        `about ${figure(total('prompt_tokens'))} of prompts to prefill (text is estimated by its length), and at most ${figure(total('output_tokens'))} to generate`,
      ]),
      ...labelled(
        'Looks',
        design.stopping
          ? [
              `That is up to the first look. It stops once it knows, after ${design.stopping.looks.join(', ')} pairs, or when a point has had ${figure(design.stopping.budget_s)} s.`,
            ]
          : [],
      ),
      ...(preview ? ['', ...previewLines(preview)] : []),
    ].join('\n'),
  };
}
