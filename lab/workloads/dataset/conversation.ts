import { LIMITS } from '../../base/limits.ts';
import { isObject, objectOf } from '../../files/json-object.ts';
import type { MessageDefinition } from '../../record/generated/workload.ts';
import { textOf } from './columns.ts';
import type { Refuse } from './rows.ts';

/** What one row sends. */
export interface Chat {
  system: string;
  /** Sent as it is, before the first turn. */
  history: MessageDefinition[];
  /** What the user says. The model's own replies go between them. */
  turns: string[];
  /** Whether the row holds replies that are not sent. */
  hasRecordedReplies?: boolean;
}

const SPEAKERS: [MessageDefinition['role'], RegExp][] = [
  ['system', /^(?:system|developer)$/i],
  ['user', /^(?:user|human|prompter)$/i],
  ['assistant', /^(?:assistant|gpt|chatgpt|bard|bing|model|bot|ai)$/i],
];
const TEXT_ONLY = 'Only text from the system, the user and the assistant can be sent. Remove such rows.';

function contentOf(content: unknown, refuse: Refuse): string {
  const parts = (Array.isArray(content) ? content : [content]).map((part: unknown) => {
    if (!isObject(part)) return textOf(part, 'content', refuse);
    if (typeof part.text === 'string') return textOf(part.text, 'content', refuse);
    throw refuse(`a message holds ${JSON.stringify(part.type ?? 'an object')}, which is not text`, TEXT_ONLY);
  });
  return parts.join('\n');
}

export function chatMessageOf(item: unknown, refuse: Refuse): MessageDefinition {
  if (!isObject(item)) return { role: 'user', content: textOf(item, 'turn', refuse) };
  const speaker = String(item.role ?? item.from ?? 'user');
  const [role] = SPEAKERS.find(([, names]) => names.test(speaker)) ?? [];
  if (!role) throw refuse(`a message is from ${JSON.stringify(speaker)}`, TEXT_ONLY);
  if ([item.tool_calls ?? item.function_call ?? []].flat().length > 0)
    throw refuse('a message calls a tool', TEXT_ONLY);
  const content = item.content ?? item.value ?? item.text;
  if (content === undefined)
    throw refuse('a message has no "content"', 'Write it as {"role": "user", "content": "..."}.');
  return { role, content: contentOf(content, refuse) };
}

/**
 * Reads a list of turns or messages. Messages with a `role` that end with the user's are a request, and are sent as they
 * are. Anything else is a recorded conversation: the user's turns are sent one by one, and the model answers each.
 */
export function chatOf(items: readonly unknown[], refuse: Refuse): Chat {
  const messages = items.map((item) => chatMessageOf(item, refuse));
  const system = messages[0]?.role === 'system' ? (messages.shift()?.content ?? '') : '';
  const last = messages.at(-1);
  if (last?.role === 'user' && 'role' in objectOf(items.at(-1)))
    return { system, history: messages.slice(0, -1), turns: [last.content] };

  const said = (role: MessageDefinition['role']): string[] =>
    messages.filter((message) => message.role === role && message.content.trim() !== '').map(({ content }) => content);
  const turns = said('user');
  if (turns.length - 1 > LIMITS.followUps)
    throw refuse(`a conversation may have ${LIMITS.followUps} turns after its first`, 'Shorten it.');
  return {
    system: [system, ...said('system')].filter(Boolean).join('\n\n'),
    history: [],
    turns,
    hasRecordedReplies: said('assistant').length > 0,
  };
}
