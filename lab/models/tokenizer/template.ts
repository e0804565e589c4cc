import { runInNewContext } from 'node:vm';
import { Template } from '@huggingface/jinja';
import { LabError } from '../../format/errors.ts';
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

/** Llama 3.2 would print today's date, and the prompt would change every day. This is its own fallback. */
const FIXED_DATE = '26 Jul 2024';
/** A template is a stranger's program. */
const RENDER_TIMEOUT_MS = 10_000;

export function chatRenderer(vocabulary: Vocabulary, path: string): ChatRenderer {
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
      date_string: FIXED_DATE,
      tools: tools?.length ? tools : null,
      ...(think === undefined ? {} : { enable_thinking: think }),
    };
    try {
      const template = compiled.get(source) ?? new Template(source);
      compiled.set(source, template);
      return runInNewContext('render()', { render: () => template.render(variables) }, { timeout: RENDER_TIMEOUT_MS });
    } catch (cause) {
      const message = `The chat template of ${path} failed: ${(cause as Error).message}`;
      const remedy = `If it objects to the messages, change the workload. Otherwise: ${OTHER_RUNTIME_REMEDY}`;
      throw new LabError('unsupported_model', message, remedy, { cause });
    }
  };
}

/** OpenAI's protocol carries a call's arguments as JSON text, and templates expect the object. */
function withParsedArguments(message: ChatMessage): ChatMessage {
  const defined = JSON.stringify(message, (key, value) => (key === 'arguments' ? parsedIfJson(value) : value));
  return JSON.parse(defined);
}

function parsedIfJson(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
