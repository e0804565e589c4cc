import { expect, test } from 'vitest';
import { requireSameHost, requireSameRuntime } from '../../lab/measure/sameness.ts';
import { record } from '../support/records.ts';

const { identity, host } = record([]);

test.each([
  ["runtime's binary", 'runtime', { digest: 'sha256:other' }],
  ["runtime's version", 'runtime', { version: '2' }],
  ["runtime's back end", 'runtime', { backend: 'scalar' }],
  ['number of threads', 'runtime', { threads: 3 }],
  ['number of slots', 'runtime', { slots: 3 }],
  ['context', 'runtime', { context: 512 }],
  ['streaming of experts', 'runtime', { expert_stream: {} }],
  ['type of the KV cache', 'runtime', { kv_type: 'q4_0' }],
  ['use of flash attention', 'runtime', { flash_attention: !identity.runtime.flash_attention }],
  ['batch size', 'runtime', { batch: 7 }],
  ['drafting', 'runtime', { draft: { kind: 'draft model', window: 4 } }],
  ['model', 'model', { ref: 'other' }],
  ['quantisation', 'model', { quantization: 'fp8' }],
  ['share on the GPU', 'placement', { gpu_share: 0.5 }],
  ['device', 'placement', { device: 'gpu' }],
])('repetitions are not pooled across a change of the %s', (what, part, change) => {
  const changed = { ...identity, [part]: { ...identity[part], ...change } };
  expect(() => requireSameRuntime(identity, changed)).toThrow(`The ${what} changed`);
});

test.each([
  ["host's CPU", ({ cpu }) => Object.assign(cpu.quota_cores, { value: 1 })],
  ["host's GPU", ({ gpu }) => Object.assign(gpu.name, { value: 'Other' })],
  ["host's memory", ({ memory }) => Object.assign(memory.total_bytes, { value: 2 ** 30 })],
  ["host's system", ({ os }) => Object.assign(os, { release: '1' })],
  ['version of aiglab', ({ harness }) => Object.assign(harness.git_commit, { value: 'other' })],
])('a run is not resumed across a change of the %s', (what, edit) => {
  const changed = structuredClone(host);
  edit(changed);
  expect(() => requireSameHost(host, changed)).toThrow(`The ${what}`);
});
