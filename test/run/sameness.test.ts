import { expect, test } from 'vitest';
import { requireSameRuntime } from '../../lab/run/sameness.ts';
import { record } from '../support/records.ts';

const { identity } = record([]);

test.each([
  ["runtime's binary", 'runtime', { digest: 'sha256:other' }],
  ["runtime's version", 'runtime', { version: '2' }],
  ["runtime's back end", 'runtime', { backend: 'scalar' }],
  ['number of threads', 'runtime', { threads: 3 }],
  ['number of slots', 'runtime', { slots: 3 }],
  ['context', 'runtime', { context: 512 }],
  ['streaming of experts', 'runtime', { expert_stream: {} }],
  ['model', 'model', { ref: 'other' }],
  ['device', 'placement', { device: 'gpu' }],
])('repetitions are not pooled across a change of the %s', (what, part, change) => {
  const changed = { ...identity, [part]: { ...identity[part], ...change } };
  expect(() => requireSameRuntime(identity, changed)).toThrow(`The ${what} changed`);
});
