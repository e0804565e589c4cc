import { expect, test } from 'vitest';
import { factRow } from '../../lab/cli/views/reproduction.ts';

test('a fact that differs is never shown as the same on both sides', () => {
  const shown = (original, reproduction) => factRow({ fact: 'runtime.planned_bytes', original, reproduction }).slice(1);
  expect(shown(11_430_000, 22_860_000)).toEqual(['10.9 MiB', '21.8 MiB']);
  expect(shown(11_430_000, 11_434_096)).toEqual(['11430000', '11434096']);
});
