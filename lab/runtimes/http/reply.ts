import { LIMITS } from '../../base/limits.ts';
import type { JsonObject } from '../../files/json-object.ts';
import type { Request } from '../../record/generated/trial.ts';
import type { ToolCall } from '../../workloads/task.ts';
import { type Chunk, type GenerateRequest, type Piece, RequestFailure, type Usage } from '../runtime.ts';
import type { Redactor } from '../secrets.ts';
import type { Framing, OnMessage } from './framing.ts';

/** The part of a reply that has arrived. */
export interface Reply {
  sentAt?: number;
  chunks: Chunk[];
  pieces?: Piece[];
  tokenIds?: number[];
  reasoningTokens?: number;
  toolCalls: Map<number, ToolCall>;
  usage: Usage;
  /** The model that the latest message named. */
  model?: string;
  /** Null until the server says why it stopped. */
  reason: Request['done_reason'];
}

/** One protocol: what to send, and how to read what comes back. */
export interface Protocol {
  path: string;
  body(request: GenerateRequest): JsonObject;
  framing(onMessage: OnMessage): Framing;
  /** Adds a message that came at the time `at`. */
  read(message: JsonObject, at: number, reply: Reply): void;
}

/** Empty text is no token: servers open and close a stream with it. */
export function addText(reply: Reply, kind: Chunk['kind'], text: string | null, at: number): void {
  if (text) reply.chunks.push({ type: 'chunk', at, kind, text });
}

export function setToolCall({ toolCalls }: Reply, index: number, call: ToolCall): void {
  if (toolCalls.set(index, call).size > LIMITS.toolCalls)
    throw new RequestFailure('oversized_stream', `The reply holds over ${LIMITS.toolCalls} tool calls.`);
}

/** A server that does not parse thinking leaves it in the answer, between tags that may span chunks. */
export function withThinkingApart(chunks: Chunk[]): Chunk[] {
  const answer = chunks.map(({ kind, text }) => (kind === 'content' ? text : '')).join('');
  let left = /^\s*<think>.*?(<\/think>\s*|$)/s.exec(answer)?.[0].length ?? 0;
  if (left === 0) return chunks;
  return chunks.flatMap((chunk): Chunk[] => {
    if (left <= 0 || chunk.kind !== 'content') return [chunk];
    const [thought, rest] = [chunk.text.slice(0, left), chunk.text.slice(left)];
    left -= chunk.text.length;
    return [{ ...chunk, kind: 'reasoning', text: thought }, ...(rest ? [{ ...chunk, text: rest }] : [])];
  });
}

/** A secret may span chunks, so a text that holds one moves whole into its first chunk. The times stay. */
export function redactChunks(chunks: Chunk[], redact: Redactor): Chunk[] {
  for (const kind of new Set(chunks.map((chunk) => chunk.kind))) {
    const own = chunks.filter((chunk) => chunk.kind === kind);
    const text = own.map((chunk) => chunk.text).join('');
    const clean = redact.data(text);
    if (clean !== text) for (const [at, chunk] of own.entries()) chunk.text = at === 0 ? clean : '';
  }
  return chunks;
}
