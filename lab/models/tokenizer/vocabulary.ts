import { type MetadataEntries, type MetadataEntry, uint32 } from '../gguf/write.ts';

export const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 } as const;

/** How a SentencePiece vocabulary spells a lone byte. */
export const BYTE_TOKEN = /^<0x([0-9A-F]{2})>$/;

/** The `tokenizer.*` keys of a GGUF, with the id of each special token that the model has. */
export interface Vocabulary extends Partial<Record<SpecialRole, number>> {
  scheme:
    | { kind: 'byte-level'; preTokenizer: string; merges: readonly string[] }
    // SentencePiece's alphabet, with a list of merges in place of scores.
    | { kind: 'gemma4'; merges: readonly string[] }
    | { kind: 'sentencepiece'; scores: readonly number[]; addSpacePrefix: boolean };
  tokens: readonly string[];
  types: readonly number[];
  addBos: boolean;
  chatTemplate?: string;
  toolTemplate?: string;
}

export const SPECIAL_TOKEN_KEYS = {
  bos: 'tokenizer.ggml.bos_token_id',
  eos: 'tokenizer.ggml.eos_token_id',
  endOfTurn: 'tokenizer.ggml.eot_token_id',
  endOfMessage: 'tokenizer.ggml.eom_token_id',
  unknown: 'tokenizer.ggml.unknown_token_id',
  padding: 'tokenizer.ggml.padding_token_id',
} as const;
type SpecialRole = keyof typeof SPECIAL_TOKEN_KEYS;

export function vocabularyMetadata(vocabulary: Vocabulary): MetadataEntries {
  const idEntry = (id: number | undefined): MetadataEntry | undefined => (id === undefined ? undefined : uint32(id));
  const roles = Object.keys(SPECIAL_TOKEN_KEYS) as SpecialRole[];
  return {
    ...schemeMetadata(vocabulary.scheme),
    'tokenizer.ggml.tokens': vocabulary.tokens,
    'tokenizer.ggml.token_type': { type: 'int32', value: vocabulary.types },
    ...Object.fromEntries(roles.map((role) => [SPECIAL_TOKEN_KEYS[role], idEntry(vocabulary[role])])),
    'tokenizer.ggml.add_bos_token': vocabulary.addBos,
    'tokenizer.chat_template': vocabulary.chatTemplate,
    'tokenizer.chat_template.tool_use': vocabulary.toolTemplate,
  };
}

function schemeMetadata(scheme: Vocabulary['scheme']): MetadataEntries {
  if (scheme.kind === 'byte-level') {
    return {
      'tokenizer.ggml.model': 'gpt2',
      'tokenizer.ggml.pre': scheme.preTokenizer,
      'tokenizer.ggml.merges': scheme.merges,
    };
  }
  if (scheme.kind === 'gemma4') {
    return {
      'tokenizer.ggml.model': 'gemma4',
      'tokenizer.ggml.merges': scheme.merges,
      'tokenizer.ggml.add_space_prefix': false,
    };
  }
  return {
    'tokenizer.ggml.model': 'llama',
    'tokenizer.ggml.pre': 'default',
    'tokenizer.ggml.scores': { type: 'float32', value: scheme.scores },
    'tokenizer.ggml.add_space_prefix': scheme.addSpacePrefix,
  };
}
