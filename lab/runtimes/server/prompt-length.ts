import type { ChatCodec } from '../../models/chat.ts';
import type { GenerateRequest } from '../runtime.ts';
import type { Weights } from '../weights.ts';

export type LazyCodec = () => Promise<ChatCodec | undefined>;

/** A tokenizer takes time and memory to load, so it is loaded only for a run that needs one. */
export function lazyCodec(weights: Weights | undefined): LazyCodec {
  let loaded: ReturnType<LazyCodec> | undefined;
  const load = async (path: string): Promise<ChatCodec> => (await import('../../models/chat.ts')).loadChatCodec(path);
  return async () => {
    if (weights?.info) loaded ??= load(weights.file.path).catch(() => undefined);
    return loaded;
  };
}

/** Whether the messages alone, whatever template is put around them, are longer than the context. */
export async function overflows({ messages }: GenerateRequest, context: number, codec: LazyCodec): Promise<boolean> {
  const text = messages.map(({ content }) => content).join('\n');
  if (Buffer.byteLength(text) <= context) return false;
  // Without the tokenizer: no word is less than a token.
  return ((await codec())?.encode(text).length ?? text.match(/\S+/g)?.length ?? 0) > context;
}
