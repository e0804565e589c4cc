import { expect, test } from 'vitest';
import { decodeText, readText } from '../../lab/files/text.ts';
import { withinTimeLimit } from '../../lab/files/time-limit.ts';
import { scratchFolder } from '../support/scratch.ts';
import { written } from '../workloads/support.ts';

const TEXT = 'café 東京 🙂\n\nend\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16LE', utf16(`\ufeff${TEXT}`)],
  ['UTF-16BE', utf16(`\ufeff${TEXT}`).swap16()],
  ['CRLF', Buffer.from(TEXT.replaceAll('\n', '\r\n'))],
  ['CR', Buffer.from(TEXT.replaceAll('\n', '\r'))],
  ['CRLF converted twice', Buffer.from(TEXT.replaceAll('\n', '\r\r\n'))],
])('%s reads as the same text', (_, bytes) => {
  expect(decodeText(bytes, 'f')).toBe(TEXT);
});

test('a long run of CRs is as many line ends', () => {
  expect(decodeText(Buffer.alloc(500_000, '\r'), 'f')).toBe('\n'.repeat(500_000));
});

test('a legacy code page is refused at its line, and a binary file by its zero', () => {
  expect(() => decodeText(Buffer.from('plain\r\ncafé\r\n', 'latin1'), 'f')).toThrow('f:2: this is not UTF-8');
  expect(() => decodeText(Buffer.from('GGUF\x03\0\0\0'), 'f')).toThrow('zero byte');
});

test.each([
  ['without a mark', utf16('plain')],
  ['without a mark, big-endian', utf16(TEXT).swap16()],
  ['with half a character', utf16('\ufeffa\ud83d')],
  ['cut inside a character', utf16('\ufeffab').subarray(0, 5)],
])('UTF-16 %s is refused', (_, bytes) => {
  expect(() => decodeText(bytes, 'f')).toThrow('nor UTF-16 with a byte-order mark');
});

test('a replacement character that the file really holds is kept', () => {
  expect(decodeText(Buffer.from('a\ufffd'), 'f')).toBe('a\ufffd');
});

test('a missing file, a folder and a file past its limit are refused by name', async () => {
  await expect(readText('absent.txt', 1)).rejects.toThrow('absent.txt: it does not exist');
  await expect(readText(scratchFolder(), 1)).rejects.toThrow('is a folder');
  await expect(readText('/dev/null', 1)).rejects.toThrow('not a plain file');
  await expect(readText('https://example.invalid/a.tgz', 1)).rejects.toThrow('is an address');
  expect(() => decodeText(Buffer.from('PK\x03\x04\x14\0', 'latin1'), 'a.zip')).toThrow('a.zip is a zip archive');
  await expect(readText(written({ big: Buffer.alloc(2 ** 20 + 1, 'a') }), 1)).rejects.toThrow(
    'limit for such a file is 1 MiB',
  );
});

test('work within the time limit gives its result and its errors', () => {
  expect(withinTimeLimit(() => 7)).toBe(7);
  expect(() => withinTimeLimit(() => JSON.parse('{'))).toThrow(SyntaxError);
});
