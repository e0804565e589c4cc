import { expect, test } from 'vitest';
import { chooseGguf } from '../../../lab/models/hub/choose.ts';
import { isPlainlyPath, parseHubReference } from '../../../lab/models/hub/reference.ts';

test.each([
  ['org/m-1.5B', {}],
  ['org/m-1.5B:q4_k_m', { quant: 'Q4_K_M' }],
  ['org/m-1.5B:Q4_0@v1', { quant: 'Q4_0', revision: 'v1' }],
  ['org/m-1.5B@v1:Q4_0', { quant: 'Q4_0', revision: 'v1' }],
  ['org/m-1.5B@refs/pr/3', { revision: 'refs/pr/3' }],
  ['org/m-1.5B/sub/a.gguf@v1', { file: 'sub/a.gguf', revision: 'v1' }],
  ['org/m-1.5B:a.gguf', { file: 'a.gguf' }],
  ['hf.co/org/m-1.5B:F16', { quant: 'F16' }],
  ['https://huggingface.co/org/m-1.5B/', {}],
  ['https://huggingface.co/org/m-1.5B/tree/v1', { revision: 'v1' }],
  ['https://huggingface.co/org/m-1.5B/resolve/v1/a%20b.gguf?download=true', { revision: 'v1', file: 'a b.gguf' }],
])('%s is a hub name', (ref, expected) => {
  expect(isPlainlyPath(ref)).toBe(false);
  expect(parseHubReference(ref)).toEqual({ repository: 'org/m-1.5B', revision: 'main', ...expected });
});

test.each([
  'm.gguf',
  'm',
  './a/b',
  '../a',
  '/a/b',
  '~/a',
  'C:/a/b',
  'a\\b',
  'models/m.gguf',
  'test/missing',
  'a/b/',
  '',
])('"%s" is a path', (ref) => expect(isPlainlyPath(ref)).toBe(true));

test.each([
  'org/..',
  'org/m/../../a.gguf',
  'org/m@..',
  'org/m/README.md',
  'https://example.com/a/b',
  'org/m:Q4_0',
  'org/m/a-Q4_0.gguf',
])('%s with --quant F16 is bad usage', (ref) =>
  expect(() => parseHubReference(ref, 'F16')).toThrow(expect.objectContaining({ code: 'bad_usage' })),
);

const NAMES = [
  'm-BF16.gguf',
  'm.fp16.gguf',
  'mmproj-F16.gguf',
  'mtp-m-Q6_K.gguf',
  'dflash-m-Q6_K.gguf',
  'ple-m-Q6_K.gguf',
  'm-Q4_K_M.gguf',
  'm-IQ4_XS.gguf',
  'm-Q6_K.gguf',
  'm-Q6_K_L.gguf',
];
const choose = (names: string[], quant?: string) => chooseGguf(names, { repository: 'org/m', revision: 'main', quant });

test('a quantisation picks exactly its file', () => {
  expect(['F16', 'BF16', 'Q6_K'].map((quant) => choose(NAMES, quant))).toEqual([
    'm.fp16.gguf',
    'm-BF16.gguf',
    'm-Q6_K.gguf',
  ]);
  expect(choose(['Q8_0/m-00002-of-00002.gguf', 'Q8_0/m-00001-of-00002.gguf', ...NAMES])).toBe(
    'Q8_0/m-00001-of-00002.gguf',
  );
  expect(choose(['only.gguf'])).toBe('only.gguf');
  expect(choose(['m-Q4_K_M.gguf', 'model.safetensors'])).toBeUndefined();
});

test('another file is never taken in its place', () => {
  expect(() => choose(NAMES)).toThrow(expect.objectContaining({ remedy: expect.stringContaining('m-Q4_K_M.gguf') }));
  for (const quant of ['Q4_K', 'Q4_XS']) expect(() => choose(NAMES, quant)).toThrow(`has no ${quant}`);
  expect(() => choose(['m-Q4_0.gguf'], 'Q8_0')).toThrow('has no Q8_0');
  expect(() => choose(['a-Q8_0.gguf', 'b-Q8_0.gguf'])).toThrow('several');
});
