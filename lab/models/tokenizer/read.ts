import { LabError } from '../../base/errors.ts';
import { brokenGguf } from '../gguf/cursor.ts';
import type { Metadata } from '../gguf/metadata.ts';
import { PRE_TOKENIZER_NAMES, preTokenizerNamed } from './pre-tokenizers.ts';
import { SPECIAL_TOKEN_KEYS, TOKEN_TYPE, type Vocabulary } from './vocabulary.ts';

export const OTHER_RUNTIME_REMEDY = 'Measure this file with --runtime llama-server or --runtime ollama.';

export function readVocabulary(metadata: Metadata, path: string): Vocabulary {
  const scheme = readScheme(metadata, path);
  const tokens = metadata.strings('tokenizer.ggml.tokens') ?? [];
  const types = metadata.numbers('tokenizer.ggml.token_type') ?? tokens.map(() => TOKEN_TYPE.normal);
  const lists = scheme.kind === 'sentencepiece' ? [types, scheme.scores] : [types];
  if (tokens.length === 0 || lists.some((list) => list.length !== tokens.length)) {
    throw brokenGguf(path, 'is damaged: its lists of tokens, token types and scores are empty or differ in length');
  }
  const specialIds = Object.entries(SPECIAL_TOKEN_KEYS).map(([role, key]) => {
    const id = metadata.number(key);
    // Converters have written -1, signed or not, for "none".
    if (id === undefined || id === -1 || id === 2 ** 32 - 1) return [role, undefined];
    if (id in tokens) return [role, id];
    throw brokenGguf(path, `is damaged: ${key} is ${id}, and there are ${tokens.length} tokens`);
  });
  const usuallyAddsBos = scheme.kind !== 'byte-level' || preTokenizerNamed(scheme.preTokenizer)?.usuallyAddsBos;
  return {
    scheme,
    tokens,
    types,
    ...Object.fromEntries(specialIds),
    // Some Gemma 4 files say that it takes none, which llama.cpp overrules too.
    addBos: scheme.kind === 'gemma4' || (metadata.boolean('tokenizer.ggml.add_bos_token') ?? usuallyAddsBos ?? false),
    chatTemplate: metadata.string('tokenizer.chat_template'),
    toolTemplate: metadata.string('tokenizer.chat_template.tool_use'),
  };
}

function readScheme(metadata: Metadata, path: string): Vocabulary['scheme'] {
  const refuse = (what: string, name: string | undefined, known: readonly string[]): LabError =>
    new LabError(
      'unsupported_model',
      `${path} ${name === undefined ? `names no ${what}` : `uses the ${what} "${name}"`}; aiglab knows ${known.join(', ')}.`,
      OTHER_RUNTIME_REMEDY,
    );
  const model = metadata.string('tokenizer.ggml.model');
  if (model === 'llama') {
    const addSpacePrefix = metadata.boolean('tokenizer.ggml.add_space_prefix') ?? true;
    return { kind: 'sentencepiece', scores: metadata.numbers('tokenizer.ggml.scores') ?? [], addSpacePrefix };
  }
  if (model === 'gemma4') return { kind: 'gemma4', merges: readMerges(metadata, path) };
  if (model !== 'gpt2') throw refuse('tokenizer', model, ['gpt2', 'llama', 'gemma4']);
  const preTokenizer = metadata.string('tokenizer.ggml.pre');
  if (preTokenizer === undefined || !PRE_TOKENIZER_NAMES.includes(preTokenizer)) {
    throw refuse('pre-tokenizer', preTokenizer, PRE_TOKENIZER_NAMES);
  }
  return { kind: 'byte-level', preTokenizer, merges: readMerges(metadata, path) };
}

function readMerges(metadata: Metadata, path: string): string[] {
  const merges = metadata.strings('tokenizer.ggml.merges');
  if (merges === undefined) throw brokenGguf(path, 'is damaged: its tokenizer has no merges');
  return merges;
}
