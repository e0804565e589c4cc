import { Template } from '@huggingface/jinja';
import { LabError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { withinTimeLimit } from '../../files/time-limit.ts';
import { OTHER_RUNTIME_REMEDY } from './read.ts';
import type { Vocabulary } from './vocabulary.ts';

export interface ChatMessage {
  role: string;
  content: string;
  tool_calls?: unknown;
  tool_call_id?: string;
}

export interface ChatOptions {
  /** Unset leaves thinking to the template. */
  think?: boolean;
  tools?: unknown[];
}

export type ChatRenderer = (messages: readonly ChatMessage[], options?: ChatOptions) => string;

/** Some templates print today's date, and the prompt would change every day. They get Llama 3's fallback date. */
const FIXED_DATE: Record<string, string> = { Y: '2024', m: '07', b: 'Jul', B: 'July', d: '26', H: '00', M: '00' };
/** A template is untrusted code from the model file. Jinja's own sandbox has the same limit on `range`. */
const MAX_RANGE = 100_000;
/** @huggingface/jinja refuses a variable named like one of its globals, so the template itself reassigns them. */
const PRELUDE = '{% set strftime_now = fixed_date %}{% set range = bounded_range %}\n';

export function chatRenderer(
  vocabulary: Pick<Vocabulary, 'tokens' | 'bos' | 'eos' | 'chatTemplate' | 'toolTemplate'>,
  path: string,
): ChatRenderer {
  const { tokens, bos, eos, chatTemplate, toolTemplate } = vocabulary;
  const compiled = new Map<string, Template>();
  return (messages, { think, tools } = {}) => {
    const source = (tools?.length ? toolTemplate : undefined) ?? chatTemplate;
    if (source === undefined) {
      throw new LabError(
        'unsupported_model',
        `${path} has no chat template.`,
        'Use the instruct or chat version of this model.',
      );
    }
    const variables = {
      messages: messages.map(withParsedArguments),
      add_generation_prompt: true,
      bos_token: tokens[bos ?? -1] ?? '',
      eos_token: tokens[eos ?? -1] ?? '',
      fixed_date: fixedDate,
      bounded_range: boundedRange,
      tools: tools?.length ? tools : null,
      ...(think !== undefined && { enable_thinking: think }),
    };
    try {
      const template = compiled.get(source) ?? new Template(PRELUDE + source);
      compiled.set(source, template);
      return withTurnOpened(withinTimeLimit(() => template.render(variables), LIMITS.templateSeconds * 1000));
    } catch (cause) {
      const message = `The chat template of ${path} failed: ${(cause as Error).message}`;
      const remedy = `If it objects to the messages, change the workload. Otherwise: ${OTHER_RUNTIME_REMEDY}`;
      throw new LabError('unsupported_model', message, remedy, { cause });
    }
  };
}

/** After a call that came with text, Gemma 4's template ends the model's turn and opens none. llama.cpp adds this too. */
function withTurnOpened(prompt: string): string {
  return prompt.endsWith('<turn|>\n') ? `${prompt}<|turn>model\n` : prompt;
}

function fixedDate(format: string): string {
  return format.replace(/%(.)/g, (field, code) => FIXED_DATE[code] ?? field);
}

function boundedRange(first: number, second?: number, step = 1): number[] {
  const [start, stop] = second === undefined ? [0, first] : [first, second];
  const length = Math.ceil((stop - start) / step);
  if (length > MAX_RANGE) throw new RangeError(`it asks for a range of ${length} numbers`);
  return Array.from({ length }, (_, index) => start + index * step);
}

/** OpenAI's protocol carries a call's arguments as JSON text, and templates expect the object. */
function withParsedArguments(message: ChatMessage): ChatMessage {
  return JSON.parse(JSON.stringify(message), (key, value) => (key === 'arguments' ? parsedIfJson(value) : value));
}

function parsedIfJson(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
