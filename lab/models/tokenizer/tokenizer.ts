import { subwordModelOf } from './schemes.ts';
import { TOKEN_TYPE, type Vocabulary } from './vocabulary.ts';

interface StreamDecoder {
  /** The whole characters that this token completes. A control token gives none. */
  push(id: number): string;
  /** What is left at the end: U+FFFD if the last character was unfinished. */
  flush(): string;
}

export interface Tokenizer {
  /** Adds no BOS. An added token in the text, such as `<|im_end|>`, becomes its id, as in the model's own tokenizer. */
  encode(text: string): number[];
  decode(ids: readonly number[]): string;
  streamDecoder(): StreamDecoder;
}

const ADDED_TYPES: readonly unknown[] = [TOKEN_TYPE.control, TOKEN_TYPE.userDefined, TOKEN_TYPE.unknown];

/** gpt-oss and Gemma 4 set thinking and calls apart with these, so they are text even where a file calls them control tokens. */
const REPLY_MARKERS = [
  ...['<|start|>', '<|channel|>', '<|constrain|>', '<|message|>'],
  ...['<|channel>', '<channel|>', '<|tool_call>', '<tool_call|>', '<|"|>'],
];

export function createTokenizer(vocabulary: Vocabulary): Tokenizer {
  const { scheme, tokens, types } = vocabulary;
  const ids = new Map(tokens.map((token, id) => [token, id]));
  const subwords = subwordModelOf(vocabulary, ids);
  const added = anyOf(tokens.filter((token, id) => token !== '' && ADDED_TYPES.includes(types[id])));

  function encode(text: string): number[] {
    // Splitting at a captured pattern alternates between ordinary text and added tokens.
    return text
      .split(added)
      .flatMap((part, index) => (index % 2 === 1 ? [part] : part === '' ? [] : subwords.split(part)))
      .map((token) => ids.get(token) as number);
  }

  function bytesOf(id: number): Uint8Array {
    const token = tokens[id];
    if (token === undefined) throw new RangeError(`There is no token ${id} in a vocabulary of ${tokens.length}.`);
    if (types[id] === TOKEN_TYPE.normal || types[id] === TOKEN_TYPE.byte) return subwords.bytesOf(token);
    return Buffer.from(types[id] === TOKEN_TYPE.userDefined || REPLY_MARKERS.includes(token) ? token : '');
  }

  function streamDecoder(): StreamDecoder {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    let mayHavePrefix = scheme.kind === 'sentencepiece' && scheme.addSpacePrefix;
    return {
      push(id: number): string {
        const text = decoder.decode(bytesOf(id), { stream: true });
        if (!mayHavePrefix || text === '') return text;
        mayHavePrefix = false;
        return text.replace(/^ /, '');
      },
      flush: () => decoder.decode(),
    };
  }

  function decode(sequence: readonly number[]): string {
    const decoder = streamDecoder();
    return sequence.map((id) => decoder.push(id)).join('') + decoder.flush();
  }

  return { encode, decode, streamDecoder };
}

/** A pattern that captures any of `texts`, preferring the longest. */
function anyOf(texts: string[]): RegExp {
  const escaped = texts.sort((a, b) => b.length - a.length).map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`(${escaped.join('|') || '(?!)'})`);
}
