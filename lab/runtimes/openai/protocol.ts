import { isObject, type JsonObject, objectOf } from '../../files/json-object.ts';
import type { Request } from '../../record/generated/trial.ts';
import { chatMessage, chatTool } from '../chat-form.ts';
import { amountOf, countOf, listOf, textOf } from '../http/fields.ts';
import { serverSentEvents } from '../http/framing.ts';
import { addText, type Protocol, type Reply, setToolCall } from '../http/reply.ts';
import { type GenerateRequest, RequestFailure, type Usage } from '../runtime.ts';

export const CHAT_PATH = '/v1/chat/completions';

const REASONS = new Map<unknown, Request['done_reason']>([
  ['stop', 'stop'],
  ['eos', 'stop'],
  ['eos_token', 'stop'],
  ['stop_sequence', 'stop'],
  ['length', 'length'],
  ['tool_calls', 'tool_calls'],
  ['function_call', 'tool_calls'],
]);

export function toolsOf({ tools }: GenerateRequest): JsonObject {
  return tools?.length ? { tools: tools.map(chatTool) } : {};
}

/** The fields that decide the prompt. */
export function promptFields(model: string, request: GenerateRequest): JsonObject {
  return {
    model,
    messages: request.messages.map(chatMessage),
    ...toolsOf(request),
    ...(request.think !== null && { chat_template_kwargs: { enable_thinking: request.think } }),
  };
}

/** Text may come as a list of parts, and a part's own text as another such list. */
function textIn(value: unknown): string {
  return Array.isArray(value)
    ? listOf(value).reduce((all, { text }) => all + (textOf(text) ?? ''), '')
    : (textOf(value) ?? '');
}

function readContent(content: unknown, at: number, reply: Reply): void {
  for (const part of Array.isArray(content) ? listOf(content) : [{ text: content } as JsonObject]) {
    const isThinking = /thinking|reasoning/.test(textOf(part.type) ?? '');
    addText(reply, isThinking ? 'reasoning' : 'content', textIn(part.thinking ?? part.reasoning ?? part.text), at);
  }
}

/** A call may come in fragments. One continues the call with its index, or the last call, unless it has a new id. */
function readToolCall(fragment: JsonObject, at: number, reply: Reply): void {
  const { toolCalls } = reply;
  const id = textOf(fragment.id);
  const last = [...toolCalls.keys()].at(-1) ?? 0;
  let index = countOf(fragment.index) ?? last;
  const { name, arguments: given } = objectOf(fragment.function);
  if (id && textOf(name) && toolCalls.get(index)?.id && toolCalls.get(index)?.id !== id) index = last + 1;
  const call = toolCalls.get(index) ?? { id: '', name: '', arguments: '' };
  const text = isObject(given) ? JSON.stringify(given) : (textOf(given) ?? '');
  setToolCall(reply, index, {
    id: call.id || (id ?? ''),
    name: call.name || (textOf(name) ?? ''),
    arguments: call.arguments + text,
  });
  addText(reply, 'tool_call', (textOf(name) ?? '') + text, at);
}

/** llama.cpp's `timings`, whose `prompt_n` leaves out cached tokens. Its rates are not read: builds differ on n or n - 1. */
function usageOfTimings(timings: JsonObject): Usage {
  const [cached, fresh] = [countOf(timings.cache_n), countOf(timings.prompt_n)];
  const [drafted, accepted] = [countOf(timings.draft_n), countOf(timings.draft_n_accepted)];
  return {
    prompt_tokens: fresh === null ? null : fresh + (cached ?? 0),
    prompt_cached_tokens: cached,
    completion_tokens: countOf(timings.predicted_n),
    prompt_eval_ms: amountOf(timings.prompt_ms) || null,
    decode_ms: amountOf(timings.predicted_ms) || null,
    ...(drafted !== null && accepted !== null && { draft: { rounds: null, drafted, accepted } }),
  };
}

function usageOfCounts(usage: JsonObject): Usage {
  const details = objectOf(usage.completion_tokens_details);
  const [accepted, rejected] = [
    countOf(details.accepted_prediction_tokens),
    countOf(details.rejected_prediction_tokens),
  ];
  const hasDrafts = accepted !== null && rejected !== null && accepted + rejected > 0;
  return {
    prompt_tokens: countOf(usage.prompt_tokens),
    prompt_cached_tokens: countOf(objectOf(usage.prompt_tokens_details).cached_tokens ?? usage.prompt_cache_hit_tokens),
    completion_tokens: countOf(usage.completion_tokens),
    ...(hasDrafts && { draft: { rounds: null, drafted: accepted + rejected, accepted } }),
  };
}

function addUsage(reply: Reply, usage: Usage): void {
  Object.assign(reply.usage, Object.fromEntries(Object.entries(usage).filter(([, value]) => value !== null)));
}

/** How many tokens a message stands for, by its token ids, its log-probabilities or the growth of its usage. */
function tokensIn({ usage }: JsonObject, choice: JsonObject, before: number): number | undefined {
  const listed = [choice.token_ids, objectOf(choice.logprobs).content].find(Array.isArray);
  const total = countOf(objectOf(usage).completion_tokens);
  return listed?.length ?? (total === null ? undefined : total - before);
}

/** The lab asks for no ids, which cost a server time, and keeps those that come all the same. */
function readTokenIds({ token_ids: listed, logprobs }: JsonObject, reply: Reply): void {
  if (!listed && !logprobs) return;
  const ids = Array.isArray(listed) ? listed : listOf(objectOf(logprobs).content).map(({ id }) => id);
  reply.tokenIds ??= [];
  for (const id of ids) if (Number.isSafeInteger(id) && id >= 0) reply.tokenIds.push(id);
}

function read(message: JsonObject, at: number, reply: Reply): void {
  const [choice = {}] = listOf(message.choices);
  const delta = objectOf(choice.delta);
  const known = reply.chunks.length;
  addText(reply, 'reasoning', textOf(delta.reasoning_content) ?? textOf(delta.reasoning) ?? textOf(delta.thinking), at);
  readContent(delta.content || delta.refusal, at, reply);
  for (const fragment of listOf(delta.tool_calls)) readToolCall(fragment, at, reply);

  const reason = textOf(choice.finish_reason);
  reply.pieces ??= [];
  if (reply.reason === null && isObject(choice.delta)) {
    const text = reply.chunks.slice(known).reduce((all, chunk) => all + chunk.text, '');
    const tokens = tokensIn(message, choice, reply.usage.completion_tokens ?? 0);
    reply.pieces.push({ at, text, tokens, closes: reason !== null });
    readTokenIds(choice, reply);
  }
  if (isObject(message.timings)) addUsage(reply, usageOfTimings(message.timings));
  if (isObject(message.usage)) {
    addUsage(reply, usageOfCounts(message.usage));
    const { completion_tokens_details: details, reasoning_tokens } = message.usage;
    reply.reasoningTokens = countOf(objectOf(details).reasoning_tokens ?? reasoning_tokens) ?? reply.reasoningTokens;
  }
  if (reason === 'error' || reason === 'abort')
    throw new RequestFailure('stream_error', `The server ended the stream with "${reason}".`);
  if (reason) reply.reason = REASONS.get(reason) ?? 'other';
}

/** Chat completions. Where servers differ on a field's name, both names are sent; `dialect` adds what one server needs. */
export function chatCompletions(model: string, dialect: (request: GenerateRequest) => JsonObject): Protocol {
  return {
    path: CHAT_PATH,
    // V8 makes new hidden classes each time for a literal that opens with a spread, and those outlive the request.
    body: (request) => ({
      stream: true,
      ...promptFields(model, request),
      stream_options: { include_usage: true },
      max_tokens: request.maxOutputTokens,
      max_completion_tokens: request.maxOutputTokens,
      ...request.sampling,
      repetition_penalty: request.sampling.repeat_penalty,
      ...(request.fixedLength && { ignore_eos: true }),
      ...dialect(request),
    }),
    framing: serverSentEvents,
    read,
  };
}

/** For vLLM and SGLang, which can send the count of tokens so far with every chunk. */
export function runningUsageFields({ sampling }: GenerateRequest): JsonObject {
  return {
    top_k: sampling.top_k || -1,
    repeat_penalty: undefined,
    stream_options: { include_usage: true, continuous_usage_stats: true },
  };
}

/** mlx-lm batches only requests without a seed, and greedy decoding has no use for one. */
export function seedUnlessGreedy({ sampling }: GenerateRequest): JsonObject {
  return sampling.temperature === 0 ? { seed: undefined } : {};
}
