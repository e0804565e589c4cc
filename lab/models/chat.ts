import { readGguf } from './gguf/read.ts';
import { readVocabulary } from './tokenizer/read.ts';
import { type ChatMessage, type ChatOptions, type ChatRenderer, chatRenderer } from './tokenizer/template.ts';
import { createTokenizer, type Tokenizer } from './tokenizer/tokenizer.ts';
import { TOKEN_TYPE, type Vocabulary } from './tokenizer/vocabulary.ts';

export type { ChatMessage, ChatOptions } from './tokenizer/template.ts';

export interface ChatCodec extends Tokenizer {
  /** The conversation as text, up to where the assistant's reply begins. */
  renderChat: ChatRenderer;
  /** The same as ids, with one BOS if the template or the file asks for it. */
  encodeChat(messages: readonly ChatMessage[], options?: ChatOptions): number[];
  stopTokens: number[];
  /** Whether the template reads `tools` and `think`. A template that does not will silently ignore them. */
  supportsTools: boolean;
  supportsThinking: boolean;
}

/** A GGUF has room for few end tokens, so these also end a reply wherever they are control tokens, as in llama.cpp. */
const END_MARKERS = [
  '<|im_end|>',
  '<|eot_id|>',
  '<|eom_id|>',
  '<|end|>',
  '<|endoftext|>',
  '<|end_of_text|>',
  '<end_of_turn>',
  '<turn|>',
  '<eos>',
  '<|return|>',
  '<|call|>',
];

/** The tokenizer and chat template that a GGUF carries. */
export async function loadChatCodec(path: string): Promise<ChatCodec> {
  const vocabulary = readVocabulary((await readGguf(path)).metadata, path);
  const { bos, addBos, chatTemplate = '', toolTemplate = chatTemplate } = vocabulary;
  const tokenizer = createTokenizer(vocabulary);
  const renderChat = chatRenderer(vocabulary, path);
  return {
    ...tokenizer,
    renderChat,
    encodeChat(messages: readonly ChatMessage[], options?: ChatOptions): number[] {
      const ids = tokenizer.encode(renderChat(messages, options));
      return addBos && bos !== undefined && ids[0] !== bos ? [bos, ...ids] : ids;
    },
    stopTokens: stopTokensOf(vocabulary),
    supportsTools: /\btools\b/.test(toolTemplate),
    supportsThinking: /\benable_thinking\b/.test(chatTemplate),
  };
}

function stopTokensOf({ tokens, types, eos, endOfTurn, endOfMessage }: Vocabulary): number[] {
  // In gpt-oss, which has `<|return|>`, `<|end|>` only parts the thinking from the answer.
  const markers = END_MARKERS.filter((marker) => marker !== '<|end|>' || !tokens.includes('<|return|>'));
  const marked = markers.map((marker) => tokens.indexOf(marker)).filter((id) => types[id] === TOKEN_TYPE.control);
  // Gemma 4 ends its calls by opening their results. Files disagree on that token's type.
  const awaitsResults = tokens.indexOf('<|tool_response>');
  return [...new Set([eos, endOfTurn, endOfMessage, ...marked, awaitsResults])].filter(
    (id): id is number => id !== undefined && id >= 0,
  );
}
