import type { ChatCodec } from '../../models/chat.ts';
import { loadCheckpointTokenizer } from '../../models/checkpoint/describe.ts';
import type { GenerateRequest } from '../runtime.ts';
import type { Weights } from '../weights.ts';

export type LazyCodec = () => Promise<Pick<ChatCodec, 'encode'> | undefined>;

/** A tokenizer takes time and memory to load, so it is loaded only for a run that needs one. */
export function lazyCodec(weights: Weights | undefined): LazyCodec {
  let loaded: ReturnType<LazyCodec> | undefined;
  const load = async (path: string): Promise<ChatCodec> => (await import('../../models/chat.ts')).loadChatCodec(path);
  return async () => {
    if (weights?.info) loaded ??= load(weights.file.path).catch(() => undefined);
    if (weights?.file.shards) loaded ??= loadCheckpointTokenizer(weights.file.path).catch(() => undefined);
    return loaded;
  };
}

/** No server's context is smaller, so a shorter prompt is never cut. */
const LEAST_CONTEXT = 256;
/** Templates trim text, and a few tokenizers join words. */
const LEAST_COUNTED_SHARE = 0.9;
/** Scripts that put no spaces between words. No tokenizer averages four of their characters a token. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
const WORD = new RegExp(`[${UNSPACED}]{1,4}|[^\\s${UNSPACED}]+`, 'gu');

export interface SentPrompt {
  text: string;
  /** The server's count of the whole prompt, template included. */
  counted: number | null;
}

/** Whether a prompt's text alone has more tokens than the context holds, or than the server says that it read. */
export async function wasCut(
  { text, counted }: SentPrompt,
  context: number | null,
  codec: LazyCodec,
): Promise<boolean> {
  const read = counted === null ? Infinity : Math.max(LEAST_CONTEXT, counted / LEAST_COUNTED_SHARE);
  const room = Math.min(context ?? Infinity, read);
  if (Buffer.byteLength(text) <= room) return false;
  // Without a tokenizer, the number of words is a lower bound.
  return ((await codec())?.encode(text).length ?? text.match(WORD)?.length ?? 0) > room;
}

const MOST_KEPT_CHARACTERS = 8 * 2 ** 20;

/** Keeps a repetition's prompts, to count their tokens afterwards. Past a size limit, only the longest are kept. */
export class SentPrompts {
  readonly all: SentPrompt[] = [];
  #characters = 0;

  add({ messages }: GenerateRequest, counted: number | null): void {
    // Templates drop the reasoning of earlier answers.
    const text = messages.map(({ content }) => content.split('</think>').at(-1)).join('\n');
    this.all.push({ text, counted });
    this.#characters += text.length;
    if (this.#characters <= MOST_KEPT_CHARACTERS) return;
    this.all.sort((a, b) => b.text.length - a.text.length);
    while (this.#characters > MOST_KEPT_CHARACTERS / 2 && this.all.length > 1)
      this.#characters -= this.all.pop()?.text.length ?? 0;
  }
}
