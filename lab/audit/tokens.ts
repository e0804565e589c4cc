// Most servers give no ids. What is recovered here counts only if it is as many tokens as the server said that it wrote.

import type { ChatCodec } from '../models/chat.ts';
import type { PublishedTranscript } from '../record/generated/detail.ts';
import type { Request } from '../record/generated/trial.ts';
import type { TokenSource } from './result.ts';

export interface Recovered {
  ids: number[];
  source: TokenSource;
}

export type Recover = (transcript: PublishedTranscript, request: Request, prompt: number[]) => Recovered | undefined;

/** The token that spells each text. Where two do, the later one wins, since lone bytes come first in a vocabulary. */
function tokensByText(codec: ChatCodec, vocabularySize: number): Map<string, number> {
  const decoder = codec.streamDecoder();
  // SentencePiece drops the space of a text's first token, so another goes first.
  for (const id of codec.encode('a')) decoder.push(id);
  const byText = new Map(Array.from({ length: vocabularySize }, (_, id) => [decoder.push(id) + decoder.flush(), id]));
  for (const text of byText.keys()) if (text === '' || text.includes('\uFFFD')) byText.delete(text);
  return byText;
}

function piecesOf({ reasoning, text, piece_lengths: lengths = [] }: PublishedTranscript): string[] {
  const whole = reasoning + text;
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return whole.slice(end - length, end);
  });
}

function withThinkingTags({ reasoning, text }: PublishedTranscript, isOpen: boolean): string {
  const thought = text === '' ? reasoning.trimStart() : `${reasoning.trim()}\n</think>\n\n`;
  return (isOpen ? '' : '<think>\n') + thought + text.trimStart();
}

/** The end token has no text, and some servers count it. */
function fitsCount(tokens: number, { completion_tokens: counted, done_reason: reason }: Request): boolean {
  return counted === null || counted === tokens || (reason === 'stop' && counted === tokens + 1);
}

export function recoverer(codec: ChatCodec, vocabularySize: number): Recover {
  let byText: Map<string, number> | undefined;
  const spaced = codec.encode('\n');

  /** A piece is one token, unless the server held some back, as it does for the bytes of one character. */
  function idsOfPiece(piece: string): number[] {
    byText ??= tokensByText(codec, vocabularySize);
    const id = byText.get(piece);
    if (id !== undefined) return [id];
    // SentencePiece puts a space before a text, which here goes to a line break that is then dropped.
    return spaced.length > 1 ? codec.encode(`\n${piece}`).slice(spaced.length) : codec.encode(piece);
  }

  function* candidates(transcript: PublishedTranscript, prompt: number[]): Generator<Recovered> {
    const { token_ids: ids, reasoning, text, tool_calls: calls } = transcript;
    if (ids.length > 0) return yield { ids, source: 'ids' };
    // A server parses a call out of the text, and does not say how the model spelled it.
    if (calls) return;
    if (reasoning !== '' && !reasoning.includes('<think>')) {
      const isOpen = /<think>\s*$/.test(codec.decode(prompt.slice(-4)));
      return yield { ids: codec.encode(withThinkingTags(transcript, isOpen)), source: 'thinking' };
    }
    yield { ids: piecesOf(transcript).flatMap(idsOfPiece), source: 'pieces' };
    yield { ids: codec.encode(reasoning + text), source: 'text' };
  }

  return (transcript, request, prompt) => {
    for (const recovered of candidates(transcript, prompt)) {
      const { ids } = recovered;
      if (ids.length > 0 && fitsCount(ids.length, request) && ids.every((id) => id < vocabularySize)) return recovered;
    }
    return undefined;
  };
}
