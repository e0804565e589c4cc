import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { quality } from '../../../lab/library/index.ts';
import { checkpointFiles, convert } from '../../models/support/checkpoint.ts';
import { realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { PASSAGE } from '../engine/llama-cpp.ts';

const [CONTEXT, CHUNKS] = [64, 12];

// Random weights give each token a very different probability, so a window that is off by one token shows at once.
test.each([
  ['qwen2', {}],
  ['mistral', { add_bos_token: true }],
])("on running text, the figures of a small %s are llama-perplexity's", async (name, settings) => {
  const files = checkpointFiles(name, { settings });
  const [reference, model] = [(await convert(files, 'F32')).path, (await convert(files, 'Q4_0')).path];
  const flags = ['-f', PASSAGE, '-c', CONTEXT, '--chunks', CHUNKS, '-t', 1, '--no-warmup'].map(String);
  const kept = ['--kl-divergence-base', join(scratchFolder(), 'logits')];
  const peer = async (...own) =>
    (await execa(realProgram('llama', 'llama-perplexity'), [...flags, ...kept, ...own], { all: true })).all;
  await peer('-m', reference);
  // It prints from a thread for which it does not wait, so a busy machine loses the end of its report.
  let output = '';
  for (let tries = 0; tries < 10 && !/Same top p:.*%/.test(output); tries++)
    output = await peer('-m', model, '--kl-divergence');
  const after = (label) => Number(new RegExp(`${label} *([\\d.]+)`).exec(output)[1]);

  const sizes = { context: CONTEXT, tokens: CHUNKS * (CONTEXT / 2 - 1), threads: 1 };
  const { analysis } = (await quality([model], { reference, text: PASSAGE, ...sizes, out: scratchFolder() })).quality;
  const [{ kl, same_top }] = analysis.results;
  expect(analysis.reference.perplexity / after('Mean PPL\\(base\\) *:')).toBeCloseTo(1, 3);
  expect(Math.abs(kl.mean / after('Mean +KLD:') - 1)).toBeLessThan(0.02);
  expect(Math.abs(same_top - after('Same top p:') / 100)).toBeLessThan(0.04);
});
