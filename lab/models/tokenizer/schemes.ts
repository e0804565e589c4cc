import { BPE } from '@huggingface/tokenizers';
import { fromByteCharacters, toByteCharacters } from './byte-level.ts';
import { type PreTokenizer, preTokenizerNamed, wordSplitter } from './pre-tokenizers.ts';
import { BYTE_TOKEN, TOKEN_TYPE, type Vocabulary } from './vocabulary.ts';

const SPACE_MARK = '▁';

/** Turns ordinary text into tokens and back; added tokens are the caller's business. */
export interface Spelling {
  split(text: string): string[];
  bytesOf(token: string): Uint8Array;
}

type Scheme<Kind> = Extract<Vocabulary['scheme'], { kind: Kind }>;

export function spellingOf(vocabulary: Vocabulary, ids: Map<string, number>): Spelling {
  const { scheme } = vocabulary;
  return scheme.kind === 'byte-level' ? byteLevel(scheme, ids) : sentencePiece(scheme, vocabulary, ids);
}

function byteLevel(scheme: Scheme<'byte-level'>, ids: Map<string, number>): Spelling {
  const preTokenizer = preTokenizerNamed(scheme.preTokenizer) as PreTokenizer;
  const splitWords = wordSplitter(preTokenizer);
  const model = new BPE({
    type: 'BPE',
    vocab: Object.fromEntries(ids),
    merges: [...scheme.merges],
    ignore_merges: preTokenizer.keepsKnownWords ?? false,
  });
  // SmolLM has no token for a few bytes, and its own tokenizer drops them before it merges.
  const spell = (word: string): string =>
    toByteCharacters(word)
      .filter((character) => ids.has(character))
      .join('');
  return { split: (text) => model.encode(splitWords(text).map(spell)), bytesOf: fromByteCharacters };
}

function sentencePiece(scheme: Scheme<'sentencepiece'>, vocabulary: Vocabulary, ids: Map<string, number>): Spelling {
  const model = new BPE({
    type: 'BPE',
    vocab: Object.fromEntries(ids),
    merges: [],
    ignore_merges: false,
    byte_fallback: true,
    unk_token: vocabulary.tokens[vocabulary.types.indexOf(TOKEN_TYPE.unknown)],
  });
  // A list of merges cannot express a tie, which SentencePiece settles from the left, so the ranks are set directly.
  model.bpe_ranks = ranksFromScores(vocabulary, scheme.scores, ids);
  const prefix = scheme.addSpacePrefix ? SPACE_MARK : '';
  return {
    split: (text) => model.encode([prefix + text.replaceAll(' ', SPACE_MARK)]),
    bytesOf(token: string): Uint8Array {
      const hex = BYTE_TOKEN.exec(token)?.[1];
      return hex === undefined ? Buffer.from(token.replaceAll(SPACE_MARK, ' ')) : Buffer.from(hex, 'hex');
    },
  };
}

/** Any two tokens may join into a third, and the third's score says how early. */
function ranksFromScores(
  { tokens, types }: Vocabulary,
  scores: readonly number[],
  ids: Map<string, number>,
): Map<string, number> {
  const rankOfScore = new Map([...new Set(scores)].sort((a, b) => b - a).map((score, rank) => [score, rank]));
  const ranks = new Map<string, number>();
  for (const [id, token] of tokens.entries()) {
    if (types[id] !== TOKEN_TYPE.normal) continue;
    for (let cut = 1; cut < token.length; cut++) {
      const pair = [token.slice(0, cut), token.slice(cut)];
      const canJoin = pair.every((part) => ids.has(part) || (part.length <= 2 && [...part].length === 1));
      if (canJoin) ranks.set(JSON.stringify(pair), rankOfScore.get(scores[id] as number) as number);
    }
  }
  return ranks;
}
