import type { TaskDefinition, WorkloadDefinition } from '../../record/generated/workload.ts';
import type { InlinedWorkload } from '../referenced-files.ts';
import { sampleOf } from '../sample.ts';
import { askable } from './askable.ts';
import { caseNamer } from './cases.ts';
import type { Column } from './columns.ts';
import { type Example, examplesOf } from './examples.ts';
import { layoutOf } from './layout.ts';
import { withOptions } from './options.ts';
import type { Dataset, Mapping } from './rows.ts';
import { type Scoring, scoringOf } from './scoring.ts';
import { notesOn } from './summary.ts';
import { unusedColumns } from './unused.ts';

/** Each prompt is sent once. The token limit leaves room for an answer that shows its work. */
const DEFAULTS = { cache: 'warm', warmups: 0, repetitions: 1, max_output_tokens: 1024 } as const;
const MOST_OUTPUT_TOKENS = 2 ** 20;

function outputTokensOf({ row, refuse }: Example, column: Column | undefined): number | undefined {
  const text = column?.text(row);
  if (!text) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MOST_OUTPUT_TOKENS) return Number(text);
  throw refuse(`"${column?.name}" is not a number of tokens`, `Write a whole number from 1 to ${MOST_OUTPUT_TOKENS}.`);
}

/** The options and the check belong to the last turn. */
function taskOf({ number, chat }: Example, { options, check }: Scoring): TaskDefinition {
  const { system, history } = chat;
  const [first, ...later] = chat.turns.map((prompt, index) =>
    index < chat.turns.length - 1
      ? { prompt }
      : { prompt: options ? withOptions(prompt, options) : prompt, ...(check && { check }) },
  );
  return {
    // Task ids are published, so they hold only the row's number.
    id: `row-${number}`,
    ...first,
    ...(system && { system }),
    ...(history.length > 0 && { history }),
    ...(later.length > 0 && { follow_ups: later }),
  };
}

/** A workload with one task for each row of a file of prompts. */
export function datasetWorkload(dataset: Dataset, mapping: Mapping, rest: WorkloadDefinition): InlinedWorkload {
  const layout = layoutOf(dataset, mapping);
  const { examples, omissions } = askable(examplesOf(dataset, layout, mapping));
  const { scorings, usesOptions, note } = scoringOf(dataset, examples, layout, mapping);
  const outputTokens = rest.max_output_tokens === undefined ? layout.outputTokens : undefined;
  const roles = [layout.prompt, layout.context, layout.input, layout.answer, layout.system, layout.case, outputTokens];
  const used = [
    ...roles.filter((column) => column !== undefined),
    ...layout.placeholders.values(),
    ...(usesOptions ? layout.options : []),
  ];
  const unused = unusedColumns(dataset, examples, used, layout, mapping);

  const caseOf = caseNamer();
  const tasks = examples.map((example, index): TaskDefinition => {
    const limit = outputTokensOf(example, outputTokens);
    return {
      ...taskOf(example, scorings[index] ?? {}),
      ...(layout.case && { case: caseOf(layout.case.text(example.row).trim()) }),
      ...(limit && { max_output_tokens: limit }),
    };
  });
  const notes = [...omissions, note ?? [], ...notesOn(examples, scorings, layout)].flat();
  return {
    definition: { ...DEFAULTS, ...rest, tasks: sampleOf(tasks, mapping.limit, rest.seed ?? 0) },
    dataset: { path: dataset.path, unused, notes },
    isWarmByDefault: rest.cache === undefined,
  };
}
