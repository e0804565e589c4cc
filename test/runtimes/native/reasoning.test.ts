import { expect, test } from 'vitest';
import { kindTracker } from '../../../lab/runtimes/native/reasoning.ts';

const header = (channel) => ['<|channel|>', channel, '<|message|>'];

test.each([
  ['assistant\n', ['<think>', 'hm', '</think>', '4'], '4'],
  ['assistant\n<think>\n', ['hm', '</think>', '4'], '4'],
  ['model\n', ['<|channel>', 'thought', '\n', 'hm', '<channel|>', '4'], '4'],
  ['<|channel>thought\n<channel|>', ['4'], '4'],
  [
    '<|start|>assistant',
    [...header('analysis'), 'final', '', '<|start|>', 'assistant', ...header('final'), '4', '2'],
    '42',
  ],
  ['<|start|>assistant', [...header('final'), '4'], '4'],
  ['<|start|>assistant', ['<|channel|>', 'commentary', ' to=assistant', ...header('analysis'), 'hm'], ''],
  ['<|start|>assistant', [...header('analysis'), 'cut short'], ''],
])('after %j, the answer in %j is %j', (prompt, tokens, answer) => {
  const kindOf = kindTracker(prompt);
  expect(tokens.filter((text) => kindOf(text) === 'content').join('')).toBe(answer);
});
