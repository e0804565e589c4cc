import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { checkSeal } from '../../lab/seal/check.ts';
import { sealFolder } from '../../lab/seal/seal.ts';
import { parseSigners } from '../../lab/seal/signers.ts';
import { scratchFolder } from '../support/scratch.ts';
import { measured } from '../verify/support.ts';

const digestOf = (text) => createHash('sha256').update(text).digest('hex');
const [A, B] = [digestOf('one\ntwo\n'), digestOf('b')];

async function sealed() {
  const folder = scratchFolder();
  const at = (name) => join(folder, name);
  mkdirSync(at('logs'));
  writeFileSync(at('logs/b c.txt'), 'b');
  writeFileSync(at('a.txt'), 'one\ntwo\n');
  return { folder, at, digest: await sealFolder(folder) };
}

test('a seal is sorted, lower-case and LF, and its digest is its own', async () => {
  const { folder, at, digest } = await sealed();
  const text = `${A}  a.txt\n${B}  logs/b c.txt\n`;
  expect([readFileSync(at('SHA256SUMS'), 'utf8'), digest]).toEqual([text, `sha256:${digestOf(text)}`]);
  expect(await checkSeal(folder)).toMatchObject({ digest, problems: [] });
});

test('stock tools accept a run and its extract', async () => {
  const { folder, runFolder } = await measured();
  const [program, ...args] = process.platform === 'darwin' ? ['shasum', '-a', '256'] : ['sha256sum'];
  const check = async (cwd) => (await execa(program, [...args, '-c', '--strict', 'SHA256SUMS'], { cwd })).stdout;
  expect(await check(folder)).toBe('detail.json: OK\nextract.json: OK');
  expect(await check(runFolder)).toContain('journal.jsonl: OK');
});

test.each([
  ['binary mode', `${A} *a.txt\n${B} *logs/b c.txt\n`],
  ['find, in upper case, with CRLF', `${A.toUpperCase()}  ./a.txt\r\n${B}  ./logs/b c.txt\r\n`],
  ['BSD', `SHA256 (a.txt) = ${A}\nSHA256 (logs/b c.txt) = ${B}`],
  ['OpenSSL', `SHA2-256(a.txt)= ${A}\nSHA256(logs/b c.txt)= ${B}\n`],
  ['a shell glob that lists the list', `${digestOf('')}  SHA256SUMS\n${A}  a.txt\n${B}  logs/b c.txt\n`],
  ['PowerShell', Buffer.from(`\uFEFF${A}  a.txt\r\n${B}  logs/b c.txt\r\n`, 'utf16le')],
])('checksums as written by %s are read', async (_, content) => {
  const { folder, at } = await sealed();
  writeFileSync(at('SHA256SUMS'), content);
  expect((await checkSeal(folder)).problems).toEqual([]);
});

const listing = (line) => (at) => appendFileSync(at('SHA256SUMS'), `${line}\n`);

test.each([
  ['a.txt does not match its checksum', (at) => writeFileSync(at('a.txt'), 'one\r\nthree\r\n')],
  ['a.txt differs only in its line ends (CRLF', (at) => writeFileSync(at('a.txt'), 'one\r\ntwo\r\n')],
  ['logs/more is not in SHA256SUMS', (at) => writeFileSync(at('logs/more'), '')],
  ['a.txt is missing', (at) => rmSync(at('a.txt'))],
  ['link is a link or a device', (at) => symlinkSync(at('a.txt'), at('link'))],
  ['SHA256SUMS:3 names a.txt a second time', listing(`${A}  ./a.txt`)],
  ['names ../a.txt, which is outside', listing(`${A}  ../a.txt`)],
  ['names /a.txt, which is outside', listing(`${A}  /a.txt`)],
  ['names C:a.txt, which is outside', listing(`${A}  C:a.txt`)],
  ['SHA256SUMS:3 is not a sha256 checksum line', listing(`${A.slice(32)}  a.txt`)],
  ['SHA256SUMS names no file', (at) => writeFileSync(at('SHA256SUMS'), '')],
  ['SHA256SUMS is missing', (at) => rmSync(at('SHA256SUMS'))],
  ['SHA256SUMS:1: this is not UTF-8', (at) => writeFileSync(at('SHA256SUMS'), Buffer.of(0x61, 0xc3, 0x28))],
])('objects that %s', async (expected, spoil) => {
  const { folder, at } = await sealed();
  spoil(at);
  expect((await checkSeal(folder)).problems).toEqual([expect.stringContaining(expected)]);
});

test("the Finder's files are named and otherwise ignored", async () => {
  const { folder, at } = await sealed();
  for (const name of ['.DS_Store', 'logs/._b']) writeFileSync(at(name), 'x');
  expect(await checkSeal(folder)).toMatchObject({ problems: [], ignored: ['.DS_Store', 'logs/._b'] });
});

test('signers are read with or without names, and keep their options', () => {
  const lines = [
    '# keys',
    'ssh-ed25519 AAAA1111 my laptop',
    'ssh-a@example.org namespaces="git,aiglab" ssh-rsa AAAA2222 old',
    '',
  ];
  const { allowed, names } = parseSigners(lines.join('\n'), 'keys');
  expect(allowed).toBe('signer ssh-ed25519 AAAA1111\nsigner namespaces="git,aiglab" ssh-rsa AAAA2222\n');
  expect([...names.values()]).toEqual(['my laptop', 'ssh-a@example.org']);
  expect(() => parseSigners('# none\n', 'keys')).toThrow('keys holds no key');
  expect(() => parseSigners('\nwords', 'keys')).toThrow('keys:2: this is not an SSH public key');
});

test('a file that is too large to keep in memory is checked as closely', async () => {
  const { folder, at } = await sealed();
  writeFileSync(at('large'), Buffer.alloc(2 ** 21));
  await sealFolder(folder);
  expect((await checkSeal(folder)).problems).toEqual([]);
  appendFileSync(at('large'), 'x');
  expect((await checkSeal(folder)).problems).toEqual(['large does not match its checksum']);
});
