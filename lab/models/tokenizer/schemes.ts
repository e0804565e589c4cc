import { BPE } from '@huggingface/tokenizers';
import { fromByteCharacters, toByteCharacters } from './byte-level.ts';
import { type PreTokenizer, preTokenizerNamed, wordSplitter } from './pre-tokenizers.ts';
import { BYTE_TOKEN, TOKEN_TYPE, type Vocabulary } from './vocabulary.ts';

const SPACE_MARK = '▁';

/** Splits ordinary text into tokens, and gives a token's bytes. The caller handles added tokens. */
interface SubwordModel {
  split(text: string): string[];
  bytesOf(token: string): Uint8Array;
}

type ByteLevel = Extract<Vocabulary['scheme'], { kind: 'byte-level' }>;
type SentencePiece = Exclude<Vocabulary['scheme'], ByteLevel>;

export function subwordModelOf(vocabulary: Vocabulary, ids: Map<string, number>): SubwordModel {
  const { scheme } = vocabulary;
  return scheme.kind === 'byte-level' ? byteLevel(scheme, ids) : sentencePiece(scheme, vocabulary, ids);
}

function byteLevel(scheme: ByteLevel, ids: Map<string, number>): SubwordModel {
  const preTokenizer = preTokenizerNamed(scheme.preTokenizer) as PreTokenizer;
  const splitWords = wordSplitter(preTokenizer);
  const model = new BPE({
    type: 'BPE',
    vocab: Object.fromEntries(ids),
    merges: [...scheme.merges],
    ignore_merges: preTokenizer.ignoreMerges ?? false,
  });
  // SmolLM has no token for a few bytes, and its own tokenizer drops them before it merges.
  const knownBytesOf = (word: string): string =>
    toByteCharacters(word)
      .filter((character) => ids.has(character))
      .join('');
  return { split: (text) => model.encode(splitWords(text).map(knownBytesOf)), bytesOf: fromByteCharacters };
}

function sentencePiece(scheme: SentencePiece, vocabulary: Vocabulary, ids: Map<string, number>): SubwordModel {
  const model = new BPE({
    type: 'BPE',
    vocab: Object.fromEntries(ids),
    merges: scheme.kind === 'gemma4' ? [...scheme.merges] : [],
    ignore_merges: false,
    byte_fallback: true,
    unk_token: vocabulary.tokens[vocabulary.types.indexOf(TOKEN_TYPE.unknown)],
  });
  // SentencePiece merges the leftmost of equally scored pairs. A list of merges has no ties, so ranks are set directly.
  if (scheme.kind === 'sentencepiece') model.bpe_ranks = ranksFromScores(vocabulary, scheme.scores, ids);
  const prefix = scheme.kind === 'sentencepiece' && scheme.addSpacePrefix ? SPACE_MARK : '';
  return {
    split: (text) => model.encode([prefix + text.replaceAll(' ', SPACE_MARK)]),
    bytesOf(token: string): Uint8Array {
      const hex = BYTE_TOKEN.exec(token)?.[1];
      return hex === undefined ? Buffer.from(token.replaceAll(SPACE_MARK, ' ')) : Buffer.from(hex, 'hex');
    },
  };
}

/** A merge rank for every pair that joins into a token. The higher that token's score, the earlier the pair merges. */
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
