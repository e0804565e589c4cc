import type { GenerateRequest, StreamEvent } from '../runtime.ts';
import type { Client } from './client.ts';
import { exchange } from './exchange.ts';
import { ReplyReader } from './reader.ts';
import { type Protocol, redactChunks, withThinkingApart } from './reply.ts';

/** One request. Its chunks carry the times of their arrival, and are handed on when it has ended or failed. */
export async function* streamReply(
  client: Client,
  protocol: Protocol,
  request: GenerateRequest,
  signal: AbortSignal,
): AsyncGenerator<StreamEvent> {
  const reader = new ReplyReader(client, protocol, request.maxOutputTokens);
  const { reply } = reader;
  const failure = await exchange(client, protocol.path, protocol.body(request), reader, signal);
  const unredacted = reply.tokenIds && reply.chunks.map(({ text }) => text).join('');
  yield { type: 'chunks', chunks: redactChunks(withThinkingApart(reply.chunks), client.redact) };
  signal.throwIfAborted();
  if (failure) throw failure;

  const { data } = client.redact;
  const toolCalls = [...reply.toolCalls].map(([at, call]) => ({
    id: data(call.id) || `call_${at}`,
    name: data(call.name),
    arguments: data(call.arguments),
  }));
  // Some servers fill in zeros where they counted nothing.
  const usage = { ...reply.usage, prompt_tokens: reply.usage.prompt_tokens || null };
  if (reply.chunks.length > 0) usage.completion_tokens ||= null;
  const reason = toolCalls.length > 0 && reply.reason === 'stop' ? 'tool_calls' : reply.reason;
  const { sentAt, model, pieces, reasoningTokens, tokenIds } = reply;
  // Ids would spell out a secret that was taken from the text.
  const keepsIds = unredacted && data(unredacted) === unredacted && tokenIds?.length === usage.completion_tokens;
  yield {
    type: 'done',
    reason,
    usage,
    sentAt,
    model,
    pieces,
    reasoningTokens,
    ...(keepsIds && { tokenIds }),
    ...(toolCalls.length > 0 && { toolCalls }),
  };
}
