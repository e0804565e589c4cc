import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';
import { attempt, generate, generateWithLogits } from './support/engine.ts';
import { SHAPES, seededModel, written } from './support/models.ts';

const model = await written(seededModel(SHAPES.llama));
const usual = { model, 'n-prompt': 20, 'n-gen': 5 };

test('the result line adds up', async () => {
  const { result, ids } = await generate(usual);
  expect(ids).toHaveLength(5);
  expect(result).toMatchObject({ prompt_tokens: 20, decode_tokens: 4 });
  expect((result.prefill_tok_s * result.prefill_ms) / 20_000).toBeCloseTo(1, 1);
  expect((result.decode_tok_s * result.decode_ms) / 4000).toBeCloseTo(1, 1);
  expect((result.decode_ms_per_tok * 4) / result.decode_ms).toBeCloseTo(1, 0);
});

test('a rate that was not measured is null', async () => {
  const { result, spec } = await generate({ ...usual, 'n-gen': 1 });
  expect(result).toMatchObject({ decode_tokens: 0, decode_tok_s: null, decode_ms_per_tok: null });
  expect(spec).toMatchObject({ rounds: 0, drafted: 0, accepted: 0, accept_pct: null, tok_per_round: null });
});

test('the trace shows each chunk and window, with the margin of the logits', async () => {
  const { stderr, ids, logits } = await generateWithLogits({ ...usual, chunk: 8, trace: true });
  const steps = [...stderr.matchAll(/(prompt chunk|window) slot 0 pos (\d+), (\d+) rows.*: [\d.]+ ms/g)];
  expect(steps.map((step) => step.slice(1).join(' '))).toEqual([
    ...['0 8', '8 8', '16 4'].map((chunk) => `prompt chunk ${chunk}`),
    ...[20, 21, 22, 23].map((position) => `window ${position} 1`),
  ]);
  const [top, second] = logits[23].toSorted().reverse();
  expect(steps.at(-1)[0]).toContain(`token ${ids[3]} -> ${ids[4]} (top ${ids[4]} ${top.toFixed(4)}`);
  expect(Number(/margin ([\d.]+)/.exec(steps.at(-1)[0])[1])).toBeCloseTo(top - second, 3);
});

test.each([
  ['CRLF and a byte-order mark', Buffer.from('\ufeff5\r\n6\t7\r\n8\r\n')],
  ['UTF-16', Buffer.from('\ufeff5 6 7 8\r\n', 'utf16le')],
  ['big-endian UTF-16', Buffer.from('\ufeff5 6 7 8\r\n', 'utf16le').swap16()],
  ['commas', Buffer.from('5, 6, 7, 8')],
])('a tokens file may have %s, and --n-prompt takes its start', async (_, bytes) => {
  const path = join(scratchFolder(), 'my tokens.txt');
  writeFileSync(path, bytes);
  const { ids } = await generate({ model, 'tokens-file': path, 'n-prompt': 3, 'n-gen': 8 });
  expect(ids).toEqual((await generate({ model, 'tokens-file': [5, 6, 7], 'n-gen': 8 })).ids);
});

test.each([
  [{ ctx: 24 }, 2, /20 tokens and 5 of output do not fit in a context of 24\. Raise the context to 25/],
  [{ 'tokens-file': [1, 2] }, 2, /--n-prompt is 20, but .* has 2 tokens/],
  [{ 'tokens-file': [1, 77] }, 2, /Token 77 is not in the model's vocabulary of 77/],
  [{ 'draft-file': [77] }, 2, /Token 77/],
  [{ 'tokens-file': [1, -1] }, 2, /not '-1'/],
  [{ 'tokens-file': ['hello'] }, 2, /not 'hello'/],
  [{ 'tokens-file': scratchFolder() }, 2, /Cannot read/],
  [{ threads: 0 }, 2, /'--threads' takes whole numbers from 1/],
  [{ 'n-gen': '5x' }, 2, /not '5x'/],
  [{ temperature: 'nan' }, 2, /'--temperature' takes a number/],
  [{ colour: 'red' }, 2, /no flag '--colour'/],
  [{ isa: true }, 2, /--isa is given wrongly, or lacks its value/],
  [{ 'spec-minp': 1 }, 2, /Did you mean --spec-min-p\?/],
  [{ 'logits-file': scratchFolder() }, 3, /Cannot write/],
])('%j is refused', async (flags, exitCode, message) => {
  expect(await attempt({ ...usual, ...flags })).toMatchObject({
    exitCode,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('--help needs no model', async () => {
  expect(await attempt({ help: true })).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('--n-gen') });
});
