import { LabError } from '../../base/errors.ts';
import type { ChatCodec } from '../../models/chat.ts';
import type { Message, ToolCall, ToolDefinition } from '../../workloads/task.ts';
import { chatMessage, chatTool } from '../chat-form.ts';
import type { Chunk } from '../runtime.ts';
import { type Call, readCall } from './call-syntax.ts';
import { callsInChannels } from './channels.ts';

/** Qwen's tags, and Gemma 4's. */
const OPENINGS = ['<tool_call>', '<|tool_call>'];
const OPENING = /<\|?tool_call>/;
const CLOSING = /<\/tool_call>|<tool_call\|>/;

function callsInTags(text: string, tools: readonly ToolDefinition[]): Call[] {
  const blocks = text.split(OPENING).slice(1);
  return blocks.map((block) => readCall(block.split(CLOSING)[0] ?? '', tools));
}

function mayBeOpening(text: string): boolean {
  const start = text.lastIndexOf('<');
  return start >= 0 && OPENINGS.some((opening) => opening.startsWith(text.slice(start)));
}

export interface ToolCallReader {
  /** The chunks whose kind is now known. A tag may span tokens, and those are held back with their times. */
  push(chunk: Chunk): Chunk[];
  end(): { held: Chunk[]; toolCalls: ToolCall[] };
}

/**
 * All of a reply from its first opening tag on is calls, and what came before is the answer. The chunks of a call on one
 * of gpt-oss's channels come with their kind already.
 */
export function toolCallReader(tools: readonly ToolDefinition[]): ToolCallReader {
  let held: Chunk[] = [];
  let callText = '';
  let reply = '';
  let usesChannels = false;
  function push(chunk: Chunk): Chunk[] {
    reply += chunk.text;
    usesChannels ||= chunk.kind === 'tool_call';
    if (chunk.kind !== 'content') return [...held.splice(0), chunk];
    held.push(chunk);
    const text = held.map((waiting) => waiting.text).join('');
    if (callText === '' && !OPENING.test(text)) return mayBeOpening(text) ? [] : held.splice(0);
    callText += text;
    const released = held.map((waiting): Chunk => ({ ...waiting, kind: 'tool_call' }));
    held = [];
    return released;
  }
  function end(): { held: Chunk[]; toolCalls: ToolCall[] } {
    const calls = usesChannels ? callsInChannels(reply) : callsInTags(callText, tools);
    return { held, toolCalls: calls.map((call, index) => ({ id: `call_${index}`, ...call })) };
  }
  return { push, end };
}

/** Renders a call with the template and parses it back. In an unknown syntax, every right call would score as wrong. */
export function requireToolCalling(codec: ChatCodec, model: string): void {
  const call = { id: 'call00000', name: 'called_probe', arguments: '{"key":"value"}' };
  const messages: Message[] = [
    { role: 'user', content: 'Call it.' },
    { role: 'assistant', content: '', toolCalls: [call] },
    { role: 'tool', content: 'done', answers: call },
  ];
  const tools = [chatTool({ name: 'offered_probe', description: 'A tool.', parameters: { type: 'object' } })];
  const text = codec.supportsTools ? codec.decode(codec.encodeChat(messages.map(chatMessage), { tools })) : '';
  const isOffered = text.includes('offered_probe');
  const calls = [...callsInTags(text, []), ...callsInChannels(text)];
  if (isOffered && calls.some(({ name }) => name === call.name)) return;
  const problem = isOffered ? 'writes calls in a syntax that the lab does not read' : 'ignores tools';
  throw new LabError(
    'unsupported_model',
    `The chat template of ${model} ${problem}, so the bundled engine cannot run a workload with tools on it.`,
    "Use a model such as Qwen3.5, Gemma 4 or gpt-oss, or a server that knows this model's tool calls.",
  );
}
