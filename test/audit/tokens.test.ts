import { expect, test } from 'vitest';
import { recoverer } from '../../lab/audit/tokens.ts';
import { syntheticVocabulary } from '../../lab/models/synth/vocabulary.ts';
import { createTokenizer } from '../../lab/models/tokenizer/tokenizer.ts';
import { TOKEN_TYPE } from '../../lab/models/tokenizer/vocabulary.ts';

const byteLevel = syntheticVocabulary(400, 'smollm');
for (const tag of ['<think>', '</think>']) {
  byteLevel.tokens.push(tag);
  byteLevel.types.push(TOKEN_TYPE.userDefined);
}
const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
const words = ['▁', 'a', 't', 'at', '▁at'];
const sentencePiece = {
  scheme: { kind: 'sentencepiece', scores: [...bytes, ...words].map((_, id) => id), addSpacePrefix: true },
  tokens: [...bytes, ...words],
  types: [...bytes.map(() => TOKEN_TYPE.byte), ...words.map(() => TOKEN_TYPE.normal)],
};

/** The spelling of the tokens that are recovered from an answer, and where they came from. */
function recovered(vocabulary, { pieces = [], prompt = '', ...transcript }, completion_tokens, done_reason = 'length') {
  const codec = createTokenizer(vocabulary);
  const whole = { token_ids: [], reasoning: '', text: pieces.join(''), piece_lengths: pieces.map((own) => own.length) };
  const recover = recoverer(codec, vocabulary.tokens.length);
  const found = recover({ ...whole, ...transcript }, { completion_tokens, done_reason }, codec.encode(prompt));
  return found && [found.source, ...found.ids.map((id) => vocabulary.tokens[id])];
}

test('pieces keep a spelling that the tokenizer would not choose, and the bytes of one character', () => {
  expect(recovered(byteLevel, { pieces: ['e', 't', 'é'] }, 4)).toEqual(['pieces', 'e', 't', 'Ã', '©']);
  const pieces = ['a', 't', ' at', 'é'];
  expect(recovered(sentencePiece, { pieces }, 5)).toEqual(['pieces', 'a', 't', '▁at', '<0xC3>', '<0xA9>']);
});

test('text is tokenized anew where the pieces are not the tokens', () => {
  expect(recovered(byteLevel, { pieces: ['e', 't'] }, 1)).toEqual(['text', 'et']);
});

test("nothing is recovered that is not the server's count, to which only an end token may add", () => {
  expect(recovered(byteLevel, { pieces: ['e', 't'] }, 3)).toBeUndefined();
  expect(recovered(byteLevel, { pieces: ['e', 't'] }, 3, 'stop')).toEqual(['pieces', 'e', 't']);
  expect(recovered(byteLevel, { token_ids: [5, 9999] }, 2)).toBeUndefined();
  expect(recovered(byteLevel, { pieces: ['e'], tool_calls: [{}] }, 1)).toBeUndefined();
});

test('the tags that a server took out of the thinking are put back, unless the prompt opened it', () => {
  const answer = { reasoning: 'e', text: 't' };
  const tail = ['e', 'Ċ', '</think>', 'Ċ', 'Ċ', 't'];
  expect(recovered(byteLevel, answer, 8)).toEqual(['thinking', '<think>', 'Ċ', ...tail]);
  expect(recovered(byteLevel, { ...answer, prompt: '<think>\n' }, 6)).toEqual(['thinking', ...tail]);
});
