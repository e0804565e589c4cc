import { expect, test, vi } from 'vitest';
import { progressDisplay } from '../../lab/cli/progress.ts';

function show(isTTY, updates) {
  vi.stubEnv('TERM', 'xterm');
  const written = [];
  let time = 0;
  const display = progressDisplay({ isTTY, columns: 50, write: (text) => written.push(text) }, () => time);
  for (const [seconds, progress] of updates) {
    time = seconds * 1000;
    display.update(progress);
  }
  display.clear();
  return written;
}

const REPETITIONS = [
  [0, { step: 'Warm-up', done: 0, total: 4 }],
  [10, { step: 'Warm-up', done: 1, total: 4 }],
  [20, { step: 'Repetition', done: 2, total: 4 }],
];

test('a terminal gets one line, redrawn, with the time left', () => {
  const lines = ['Warm-up, 0%', 'Warm-up, 25%, about 30 s left', 'Repetition, 50%, about 20 s left', ''];
  expect(show(true, REPETITIONS)).toEqual(lines.map((line) => `\r\x1b[2K${line}`));
});

test('anything else gets a plain line for each step', () => {
  expect(show(false, REPETITIONS)).toEqual(['Warm-up, 0%\n', 'Repetition, 50%, about 20 s left\n']);
});

test('a second pass over the same bytes does not inherit the speed of the first', () => {
  const pass = (step, done) => ({ step, done, total: 1024, unit: 'bytes' });
  expect(
    show(false, [
      [0, pass('Downloading', 0)],
      [9, pass('Downloading', 1024)],
      [9, pass('Checking', 1)],
    ]).at(-1),
  ).toBe('Checking, 1 B of 1.00 KiB\n');
});
