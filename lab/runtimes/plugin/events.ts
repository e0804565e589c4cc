import { RequestFailure, type StreamEvent, type Usage } from '../runtime.ts';
import type { PluginEvent, PluginUsage } from './contract.ts';

const KINDS = ['content', 'reasoning', 'tool_call'];
const REASONS = ['stop', 'length', 'tool_calls', 'other'];
const FIGURES: Record<keyof PluginUsage, (value: number) => boolean> = {
  prompt_tokens: Number.isSafeInteger,
  prompt_cached_tokens: Number.isSafeInteger,
  completion_tokens: Number.isSafeInteger,
  prompt_eval_ms: Number.isFinite,
  decode_ms: Number.isFinite,
};

function malformed(what: string): RequestFailure {
  return new RequestFailure('stream_error', `The plug-in yielded ${what}.`);
}

function usageOf(stated: PluginUsage): Usage {
  const figures = Object.entries(stated).filter(([, value]) => value !== undefined && value !== null);
  for (const [key, value] of figures) {
    if (!Object.hasOwn(FIGURES, key))
      throw malformed(`usage.${key}, which is none of ${Object.keys(FIGURES).join(', ')}`);
    if (!FIGURES[key as keyof PluginUsage](value) || value < 0) throw malformed(`a usage.${key} of ${value}`);
  }
  return Object.fromEntries(figures);
}

/**
 * Copies the keys of the contract and no others, so a plug-in cannot set the lab's clock. A value that the journal
 * could not hold fails its request, and not the whole run.
 */
export function eventOf(event: PluginEvent, at: number): Exclude<StreamEvent, { type: 'chunks' }> {
  if (event?.type === 'chunk') {
    const { text, kind = 'content' } = event;
    if (typeof text !== 'string' || !KINDS.includes(kind))
      throw malformed('a chunk without text, or of an unknown kind');
    return { type: 'chunk', at, kind, text };
  }
  if (event?.type !== 'done') throw malformed('an event whose type is neither chunk nor done');
  if (!REASONS.includes(event.reason)) throw malformed(`a reason that is none of ${REASONS.join(', ')}`);
  const toolCalls = (event.toolCalls ?? []).map((call) => ({
    id: call.id,
    name: call.name,
    arguments: call.arguments,
  }));
  if (toolCalls.flatMap(Object.values).some((part) => typeof part !== 'string'))
    throw malformed('a tool call whose id, name or arguments are not text');
  return { type: 'done', reason: event.reason, usage: usageOf(event.usage ?? {}), toolCalls };
}
