import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyseQuality } from '../../lab/analysis/quality/figures.ts';
import { quality } from '../../lab/library/index.ts';
import { loadChatCodec } from '../../lab/models/chat.ts';
import { synthesizeModel } from '../../lab/models/synth/synthesize.ts';
import { planQuality, reproduceQuality } from '../../lab/reproduce/quality.ts';
import { generateWithLogits } from '../native/support/engine.ts';
import { aiglab } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { bareFile, complaints } from '../verify/support.ts';

const models = scratchFolder();
const [f16, q8, q4] = await Promise.all(
  ['F16', 'Q8_0', 'Q4_0'].map(async (quant) => {
    const { path } = await synthesizeModel({ shape: 'tiny', quant, out: join(models, `secret-${quant}.gguf`) });
    return path;
  }),
);
const SECRET =
  'The merger with Zanzibar Quokka closes on Friday, and nobody outside this room may hear of it before then. ';

function logSoftmax(row) {
  const logTotal = Math.log(row.reduce((sum, logit) => sum + Math.exp(logit), 0));
  return Array.from(row, (logit: number) => logit - logTotal);
}

test('the figures are those of the whole logits, and nothing of an own text or a path is written', async () => {
  const [out, text] = [scratchFolder(), bareFile([{ text: SECRET }], 'secret.json')];
  const result = await quality([q4], { reference: f16, text, out, threads: 1 });
  const tokens = (await loadChatCodec(f16)).encode(SECRET);
  const [p, q] = await Promise.all(
    [f16, q4].map(async (model) => {
      const { logits } = await generateWithLogits({ model, 'tokens-file': tokens, threads: 1 });
      return logits.slice(0, tokens.length - 1).map(logSoftmax);
    }),
  );
  const mean = (of) => p.reduce((sum, _, at) => sum + of(at), 0) / p.length;
  const top = (row) => row.indexOf(Math.max(...row));
  const [{ kl, same_top, perplexity }] = result.quality.analysis.results;
  expect(result.quality.analysis.tokens).toBe(p.length);
  expect(
    kl.mean / mean((at) => p[at].reduce((sum, own, id) => sum + Math.exp(own) * (own - q[at][id]), 0)),
  ).toBeCloseTo(1, 3);
  expect(same_top).toBe(mean((at) => Number(top(p[at]) === top(q[at]))));
  expect(Math.log(perplexity)).toBeCloseTo(-mean((at) => q[at][tokens[at + 1]]), 4);

  expect(readdirSync(out)).toEqual(['extracts']);
  expect(readFileSync(join(result.folder, 'quality.json'), 'utf8')).not.toMatch(/secret|quokka|aiglab-test/i);
  expect(await complaints(result.folder)).toBe('');
});

test('the command needs no text, keeps the order of its arguments, and its result verifies', async () => {
  const cwd = scratchFolder();
  const args = ['quality', q4, f16, q8, q4, '--reference', f16, '--tokens', '256', '--threads', '1', '--json'];
  const { results, comparisons, text, notes, extract_dir } = JSON.parse((await aiglab(args, { cwd })).stdout);
  expect(results.map(({ model }) => model.quantization)).toEqual(['Q4_0', 'F16', 'Q8_0', 'Q4_0']);
  expect(results[1]).toMatchObject({ kl: { mean: 0, low: 0, high: 0 }, same_top: 1 });
  expect(results[2].kl.high).toBeLessThan(results[0].kl.low);
  expect(comparisons.filter(({ baseline }) => baseline === 0).map(({ verdict }) => verdict)).toEqual([
    'closer',
    'closer',
    'same',
  ]);
  expect([text.corpus, notes[0]]).toEqual(['mixed@1.0.0', expect.stringContaining('synthetic')]);
  expect(await complaints(join(cwd, extract_dir))).toBe('');
});

test('another vocabulary of the same size is refused, and so are sizes that cannot be', async () => {
  const bytes = readFileSync(q8);
  bytes.write('<|im_END|>', bytes.indexOf('<|im_end|>'));
  const other = join(models, 'other.gguf');
  writeFileSync(other, bytes);
  const attempt = (model, options = {}) => quality([model], { reference: f16, out: scratchFolder(), ...options });
  await expect(attempt(other)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(/another vocabulary.*im_END/),
  });
  await expect(attempt(q8, { context: 9000 })).rejects.toThrow('a context of only 8192');
  await expect(attempt(q8, { tokens: 100.5 })).rejects.toThrow('--tokens cannot be 100.5');
});

test('an abort publishes nothing', async () => {
  const [out, stop] = [scratchFolder(), new AbortController()];
  const onProgress = ({ done, step }) => step.startsWith('Scoring') && done > 0 && stop.abort(new Error('enough'));
  await expect(quality([q8], { reference: f16, out, threads: 1, signal: stop.signal, onProgress })).rejects.toThrow(
    'enough',
  );
  expect(readdirSync(join(out, 'extracts'))).toEqual(['.gitattributes']);
});

test('reproduce finds the files by their digests, and catches a result that was relabelled and still adds up', async () => {
  const [out, text] = [scratchFolder(), bareFile(SECRET.repeat(4), 'secret.txt')];
  const { quality: honest } = await quality([q8, q4], { reference: f16, text, out, threads: 1 });
  await expect(planQuality(honest, {})).rejects.toMatchObject({
    remedy: expect.stringMatching(/--text[\s\S]*--model/),
  });
  await expect(planQuality(honest, { model: models, text: bareFile('Another.', 'a.txt') })).rejects.toThrow(
    'cannot be',
  );
  expect((await reproduceQuality(honest, { model: models, text, out })).agreements).toEqual(['identical', 'identical']);

  const record = {
    ...honest.record,
    candidates: [{ ...honest.record.candidates[0], model: honest.record.candidates[1].model }],
  };
  const forged = bareFile({ ...honest, record, analysis: analyseQuality(record) }, 'quality.json');
  expect(await complaints(forged)).toBe('');
  const { exitCode, stdout } = await aiglab(['reproduce', forged, '--model', models, '--text', text, '--out', out]);
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/Q4_0 +original.*\n.*differs/)]);
});
