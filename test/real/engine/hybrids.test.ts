import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../lab/files/locations.ts';
import { synthesizeModel } from '../../../lab/models/synth/synthesize.ts';
import { checkpointFiles, convert } from '../../models/support/checkpoint.ts';
import { aiglab } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { compareWithLlamaCpp, quantized } from './llama-cpp.ts';

const SHORT = { context: 192, chunks: 1 };
const cwd = scratchFolder();
const { path: source } = await synthesizeModel({
  shape: 'hybrid-tiny',
  quant: 'F32',
  out: join(cwd, 'hybrid-tiny.gguf'),
});

test.each(['qwen35', 'qwen35moe'])("a converted %s gives llama.cpp's distributions", async (name) => {
  const { distance } = await compareWithLlamaCpp((await convert(checkpointFiles(name))).path, SHORT);
  expect(distance).toBeLessThan(0.001);
});

test("hybrid-tiny gives llama.cpp's distributions, also as llama-quantize mixes its types", async () => {
  expect((await compareWithLlamaCpp(source, SHORT)).distance).toBeLessThan(0.002);
  const model = await quantized(source, 'Q4_K_M');
  const { distance } = await compareWithLlamaCpp(model, SHORT);
  const { distance: toOtherWeights } = await compareWithLlamaCpp(model, { ...SHORT, peerModel: source });
  expect(distance).toBeLessThan(toOtherWeights / 3);
});

test('the example sweep runs, reuses prefixes, and its counts reach the report', async () => {
  copyFileSync(`${PACKAGE_ROOT}/docs/examples/drafters.yaml`, join(cwd, 'drafters.yaml'));
  const { exitCode, stdout, stderr } = await aiglab(['experiment', 'drafters.yaml', '--json'], { cwd });
  expect(exitCode, stderr).toBe(0);
  const { cells, extract_dir } = JSON.parse(stdout);
  expect(cells).toHaveLength(12);
  for (const { figures } of cells) expect(figures.cases[0].medians.cached_share).toBeGreaterThan(0.9);
  expect((await aiglab(['verify', extract_dir, '--source', 'runs'], { cwd })).exitCode).toBe(0);
  expect((await aiglab(['report', extract_dir, '--out', 'report.html'], { cwd })).exitCode).toBe(0);
  const page = readFileSync(join(cwd, 'report.html'), 'utf8');
  for (const id of ['drafting_ms', 'accepted_by_layer', 'accepted_at_2', 'window_3_ms']) expect(page).toContain(id);
});
