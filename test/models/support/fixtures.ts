import { readFileSync } from 'node:fs';

/** Reference values from transformers, tokenizers, sentencepiece and gguf: see fixtures/generate.py. */
export function fixture(name: string) {
  return JSON.parse(readFileSync(new URL(`../fixtures/${name}.json`, import.meta.url), 'utf8'));
}

export const TEXTS: string[] = fixture('texts');
export const TOKENIZERS = [
  'gpt-2',
  'smollm',
  'llama-bpe',
  'smaug-bpe',
  'qwen2',
  'qwen35',
  'tekken',
  'gpt-4o',
  'sentencepiece',
  'gemma',
];
