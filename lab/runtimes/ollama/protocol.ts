import { type JsonObject, jsonIn, objectOf } from '../../files/json-object.ts';
import type { Message } from '../../workloads/task.ts';
import { amountOf, countOf, listOf, textOf } from '../http/fields.ts';
import { jsonLines } from '../http/framing.ts';
import { addText, type Protocol, type Reply, setToolCall } from '../http/reply.ts';
import { toolsOf } from '../openai/protocol.ts';
import { RequestFailure } from '../runtime.ts';

function ollamaMessage({ role, content, toolCalls, answers }: Message): JsonObject {
  const calls = toolCalls?.map(({ id, name, arguments: text }) => ({
    id,
    function: { name, arguments: objectOf(jsonIn(text)) },
  }));
  return {
    role,
    content,
    ...(calls?.length && { tool_calls: calls }),
    ...(answers && { tool_name: answers.name, tool_call_id: answers.id }),
  };
}

function millisecondsOf(nanoseconds: unknown): number | null {
  const amount = amountOf(nanoseconds);
  return amount ? amount / 1e6 : null;
}

function read(line: JsonObject, at: number, reply: Reply): void {
  const message = objectOf(line.message);
  addText(reply, 'reasoning', textOf(message.thinking), at);
  addText(reply, 'content', textOf(message.content), at);
  for (const { id, function: given } of listOf(message.tool_calls)) {
    const { name, arguments: values = {} } = objectOf(given);
    const call = {
      id: textOf(id) ?? '',
      name: textOf(name) ?? '',
      arguments: textOf(values) ?? JSON.stringify(values),
    };
    setToolCall(reply, reply.toolCalls.size, call);
    addText(reply, 'tool_call', call.name + call.arguments, at);
  }
  if (line.done !== true) return;
  const { done_reason: reason } = line;
  if (reason === 'load' || reason === 'unload') throw new RequestFailure('stream_error', 'Ollama generated nothing.');
  reply.reason = reason === 'stop' || reason === 'length' ? reason : 'other';
  reply.usage = {
    prompt_tokens: countOf(line.prompt_eval_count),
    prompt_cached_tokens: countOf(line.prompt_eval_cached_count),
    completion_tokens: countOf(line.eval_count),
    prompt_eval_ms: millisecondsOf(line.prompt_eval_duration),
    decode_ms: millisecondsOf(line.eval_duration),
    load_ms: millisecondsOf(line.load_duration),
    runtime_total_ms: millisecondsOf(line.total_duration),
  };
}

/** Ollama's own API. `loading` holds the fields that must be the same in every request, or the model is reloaded. */
export function ollamaChat(loading: JsonObject): Protocol {
  return {
    path: '/api/chat',
    body: (request) => ({
      ...loading,
      messages: request.messages.map(ollamaMessage),
      ...toolsOf(request),
      stream: true,
      ...(request.think !== null && { think: request.think }),
      options: { ...objectOf(loading.options), ...request.sampling, num_predict: request.maxOutputTokens },
    }),
    framing: jsonLines,
    read,
  };
}
