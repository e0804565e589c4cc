import { cacheOf } from '../record/cache.ts';
import type { CheckDefinition, TaskDefinition } from '../record/generated/workload.ts';
import { DEFAULT_CONTEXT } from '../workloads/context.ts';
import type { DatasetSummary } from '../workloads/dataset/summary.ts';
import { estimateTokens } from '../workloads/filler/fit.ts';
import type { Message } from '../workloads/task.ts';
import type { Cell, Plan } from './plan/plan.ts';
import { isColdAsWritten } from './plan/prompt-file-cache.ts';

/** What will be sent from a file of prompts. It holds the file's own text, and is never stored. */
export interface Preview extends DatasetSummary {
  /** How many tasks will run, and how many of those have their answers checked. */
  tasks: number;
  checked: number;
  first: {
    id: string;
    messages: Pick<Message, 'role' | 'content'>[];
    /** The user's later turns. */
    followUps: string[];
    /** Of the reply to the last turn. */
    check?: CheckDefinition;
  };
}

/** Only first turns are fitted to the context beforehand, and one later turn that fails excludes its whole repetition. */
function noteOnLength({ workload: { definition }, config }: Cell): string[] {
  const tokensOf = ({ system = '', prompt = '', follow_ups: later = [] }: TaskDefinition): number =>
    estimateTokens(system + prompt + later.map((turn) => turn.prompt).join('')) +
    (later.length + 1) * config.max_output_tokens;
  const longest = (definition.tasks ?? []).reduce(
    (most, task) => (task.follow_ups ? Math.max(most, tokensOf(task)) : most),
    0,
  );
  if (longest <= (config.context ?? definition.context ?? DEFAULT_CONTEXT)) return [];
  return [
    `With its replies, the longest conversation may reach about ${longest} tokens, and it fails if it outgrows the context. Raise --context, or lower --max-output-tokens.`,
  ];
}

function noteOnCache(cells: readonly Cell[]): string[] {
  const cold = cells.filter((cell) => cacheOf(cell) === 'cold');
  if (cold.some(({ keepsText }) => !keepsText))
    return ['To keep a cache cold, a number is put before each first message.'];
  if (cold.every(isColdAsWritten)) return [];
  return [
    'Prompts are sent more than once. Where a cache cannot be switched off, a number is put before each first message to keep it cold.',
  ];
}

/** The first cell speaks for an experiment, since all share one workload. Undefined if it is no file of prompts. */
export function previewOf({ cells }: Plan): Preview | undefined {
  const [cell] = cells;
  const [task] = cell?.tasks ?? [];
  const [definition] = cell?.workload.definition.tasks ?? [];
  if (!cell?.dataset || !task || !definition) return undefined;
  const followUps = definition.follow_ups ?? [];
  const notes = [...cell.dataset.notes, ...noteOnLength(cell), ...noteOnCache(cells)];
  if (cells.some(({ config }) => config.depth))
    notes.push('Generated text, as long as the depth, is put before each prompt.');
  return {
    ...cell.dataset,
    notes,
    tasks: cell.tasks.length,
    checked: cell.tasks.filter(({ checked }) => checked).length,
    first: {
      id: task.id,
      messages: task.firstQuestion().messages.map(({ role, content }) => ({ role, content })),
      followUps: followUps.map(({ prompt }) => prompt),
      check: (followUps.at(-1) ?? definition).check,
    },
  };
}

export function announcePreview(plan: Plan, onPreview?: (preview: Preview) => void): void {
  const preview = onPreview && previewOf(plan);
  if (preview) onPreview(preview);
}
