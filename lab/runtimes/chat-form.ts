import type { ChatMessage } from '../models/chat.ts';
import type { Message, ToolDefinition } from '../workloads/task.ts';

/** OpenAI's form of tools and messages, which chat templates are written for too. */
export function chatTool(tool: ToolDefinition): unknown {
  return { type: 'function', function: tool };
}

export function chatMessage({ role, content, toolCalls, answers }: Message): ChatMessage {
  const calls = toolCalls?.map(({ id, ...call }) => ({ id, type: 'function', function: call }));
  return { role, content, ...(calls?.length && { tool_calls: calls }), ...(answers && { tool_call_id: answers.id }) };
}
