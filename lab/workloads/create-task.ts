import { suggest } from '../base/suggest.ts';
import type { FollowUpDefinition, TaskDefinition, WorkloadDefinition } from '../record/generated/workload.ts';
import { type ErrorAt, errorsUnder } from './checkers/checker.ts';
import { createGrader } from './checkers/grader.ts';
import type { CheckerPlugin } from './checkers/plugin.ts';
import { runDialogue, type Turn } from './dialogue.ts';
import { estimateCharacters, estimateTokens } from './filler/fit.ts';
import { prose, withSentenceAt } from './filler/prose.ts';
import type { CorpusSearch } from './search.ts';
import type { Message, Question, Task } from './task.ts';
import type { Toolbox } from './tools/toolbox.ts';

const DEFAULT_OUTPUT_TOKENS = 256;
const DEFAULT_MAX_TURNS = 6;
/** The tokens that a chat template and a cold request's unique prefix add. Used where the runtime cannot count. */
const ESTIMATED_TEMPLATE_TOKENS = 32;
const TEXT_KEYS = ['prompt', 'system', 'history', 'retrieve', 'needle', 'follow_ups', 'calls'] as const;

/** What the tasks of a workload share. */
export interface WorkloadParts {
  workload: WorkloadDefinition;
  toolbox: Toolbox | undefined;
  search: CorpusSearch | undefined;
  checkers: readonly CheckerPlugin[];
  sharedPrefix: string;
}

const paragraphs = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join('\n\n');

function checkKeyCombinations(task: TaskDefinition, { search }: WorkloadParts, errorAt: ErrorAt): void {
  const { tokens, prompt, prompt_tokens: length } = task;
  const text = TEXT_KEYS.find((key) => task[key] !== undefined);
  if (tokens && text)
    throw errorAt([text], 'stands beside token ids, which are the whole prompt', 'Keep one of the two.');
  if (tokens && (length ?? 0) > tokens.length) {
    throw errorAt(['prompt_tokens'], `is more than the ${tokens.length} token ids given`, 'Lower it, or leave it out.');
  }
  if (prompt === undefined && (task.retrieve || !(tokens || length))) {
    throw errorAt(['prompt'], 'is missing', 'Give the task a prompt, a prompt_file, prompt_tokens or a tokens_file.');
  }
  if (task.needle && !length) throw errorAt(['needle'], 'has no text to hide in', 'Give the task prompt_tokens.');
  if (task.retrieve && !search) throw errorAt(['retrieve'], 'has nothing to search', 'Give the workload a corpus.');
}

async function turnOf(
  turn: Partial<FollowUpDefinition>,
  limit: number,
  { toolbox, checkers }: WorkloadParts,
  errorAt: ErrorAt,
): Promise<Turn> {
  const { prompt = '', max_output_tokens: maxOutputTokens = limit, check, calls } = turn;
  if (calls && !toolbox) throw errorAt(['calls'], 'has no tools to call', 'Give the workload tools.');
  for (const [index, { tool }] of calls?.entries() ?? []) {
    if (toolbox?.has(tool)) continue;
    throw errorAt(['calls', index, 'tool'], `cannot be "${tool}"`, suggest(tool, [...(toolbox?.keys() ?? [])]));
  }
  return {
    prompt,
    maxOutputTokens,
    calls,
    pauseSeconds: turn.pause_s ?? 0,
    grade: check && (await createGrader(check, errorsUnder(errorAt, 'check'), checkers)),
  };
}

/** The first user message is the filler, then the retrieved passages, then the prompt. Each of them is optional. */
export async function createTask(task: TaskDefinition, parts: WorkloadParts, errorAt: ErrorAt): Promise<Task> {
  checkKeyCombinations(task, parts, errorAt);
  const { workload, toolbox, search, sharedPrefix } = parts;
  const { prompt = '', prompt_tokens: promptTokens, system = workload.system, needle, retrieve } = task;
  const limit = task.max_output_tokens ?? workload.max_output_tokens ?? DEFAULT_OUTPUT_TOKENS;
  const turns = [await turnOf(task, limit, parts, errorAt)];
  for (const [index, turn] of task.follow_ups?.entries() ?? []) {
    const insert = prose(`${workload.seed ?? 0} ${task.id} turn ${index}`, estimateCharacters(turn.insert_tokens ?? 0));
    const filled = { ...turn, prompt: paragraphs(insert, turn.prompt) };
    turns.push(await turnOf(filled, limit, parts, errorsUnder(errorAt, 'follow_ups', index)));
  }
  const limits = { maxOutputTokens: limit, fixedLength: task.fixed_length ?? false };
  const tokenIds = task.tokens?.slice(0, promptTokens);
  const tools = toolbox && [...toolbox.values()].map(({ definition }) => definition);
  const opening = paragraphs(sharedPrefix, system);
  const preamble: Message[] = opening === '' ? [] : [{ role: 'system', content: opening }];
  const findPassages = (): string[] => (retrieve && search?.(prompt, retrieve)) || [];

  function withFiller(characters: number): Task {
    const plain = characters > 0 ? prose(`${workload.seed ?? 0} ${task.id}`, characters) : '';
    const filler = needle ? withSentenceAt(plain, needle.text, needle.position) : plain;
    function firstRequestWith(passages: string[]): Question {
      if (tokenIds) return { ...limits, messages: [], tokenIds, promptTokens: tokenIds.length };
      const content = paragraphs(filler, ...passages, prompt);
      return {
        messages: [...preamble, ...(task.history ?? []), { role: 'user', content }],
        ...limits,
        promptTokens,
        tools,
        ...(promptTokens !== undefined && { filler: { task: characters } }),
      };
    }
    return {
      id: task.id,
      case: task.case ?? null,
      checked: turns.some(({ grade, calls }) => grade || calls),
      maxOutputTokens: Math.max(...turns.map(({ maxOutputTokens }) => maxOutputTokens)),
      firstQuestion: () => firstRequestWith(findPassages()),
      perform(conversation) {
        const firstRequest = firstRequestWith(retrieve ? conversation.timed('search', findPassages) : []);
        const maxRequests = workload.max_turns ?? DEFAULT_MAX_TURNS;
        return runDialogue({ firstRequest, turns, toolbox, maxRequests }, conversation);
      },
    };
  }

  const bare = withFiller(0);
  if (tokenIds || promptTokens === undefined) return bare;
  const written = bare
    .firstQuestion()
    .messages.map(({ content }) => content)
    .join('');
  const room = estimateCharacters(promptTokens - estimateTokens(written) - ESTIMATED_TEMPLATE_TOKENS);
  // A task without a prompt gets at least one character of filler, so that its message is not empty.
  return { ...withFiller(Math.max(room, prompt ? 0 : 1)), size: { tokens: promptTokens, withFiller } };
}
