import { LabError } from '../../base/errors.ts';
import type { ChatCodec } from '../../models/chat.ts';
import { chatMessage, chatTool } from '../chat-form.ts';
import { type Chunk, type GenerateRequest, RequestFailure, type StreamEvent } from '../runtime.ts';
import type { ResidentEngine } from './engine/resident.ts';
import { metricValues } from './metrics.ts';
import { kindTracker } from './reasoning.ts';
import { toolCallReader } from './tool-calls.ts';

export function promptTokens(
  codec: ChatCodec,
  { tokenIds, messages, think, tools }: Pick<GenerateRequest, 'tokenIds' | 'messages' | 'think' | 'tools'>,
): number[] {
  return (
    tokenIds ?? codec.encodeChat(messages.map(chatMessage), { think: think ?? undefined, tools: tools?.map(chatTool) })
  );
}

function asFailure(error: unknown): unknown {
  if (!(error instanceof LabError)) return error;
  if (error.code === 'runtime_gone') return new RequestFailure('runtime_gone', error.message, { isFatal: true });
  return new RequestFailure(error.code === 'prompt_too_long' ? error.code : 'request_refused', error.message);
}

/** Wraps the engine, which knows only token ids, in text. Tokenizing is timed, as it is on a server. */
export async function* streamText(
  engine: ResidentEngine,
  codec: ChatCodec,
  request: GenerateRequest,
  signal: AbortSignal,
): AsyncGenerator<StreamEvent> {
  const { maxOutputTokens: maxTokens, fixedLength, reusePrefix, sampling } = request;
  try {
    const tokens = promptTokens(codec, request);
    const stopTokens = fixedLength ? [] : codec.stopTokens;
    const decoder = codec.streamDecoder();
    const kindOf = kindTracker(codec.decode(tokens.slice(-32)));
    const calls = request.tools && toolCallReader(request.tools);
    for await (const event of engine.generate({ tokens, maxTokens, stopTokens, reusePrefix, sampling }, signal)) {
      if (event.type === 'tokens') {
        const at = performance.now();
        for (const id of event.ids) {
          const text = decoder.push(id);
          const chunk: Chunk = { type: 'chunk', at, kind: kindOf(text), text, ids: [id] };
          yield* calls ? calls.push(chunk) : [chunk];
        }
        continue;
      }
      const { draft, experts } = event;
      const usage = {
        prompt_tokens: event.promptTokens,
        prompt_cached_tokens: event.cachedTokens,
        completion_tokens: event.completionTokens,
        prompt_eval_ms: event.prefillMs,
        decode_ms: event.decodeMs,
        runtime_total_ms: event.prefillMs + event.decodeMs,
        ...(draft && { draft: { rounds: draft.rounds, drafted: draft.drafted, accepted: draft.accepted } }),
        ...((draft || experts) && { custom: metricValues(draft, experts) }),
      };
      const { held = [], toolCalls } = calls?.end() ?? {};
      yield* held;
      const reason = event.reason === 'stop' && toolCalls?.length ? 'tool_calls' : event.reason;
      yield { type: 'done', reason, usage, toolCalls };
    }
  } catch (error) {
    throw asFailure(error);
  }
}
