import { mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { digestArtifact } from '../../lab/models/digest.ts';
import { scratchFolder } from '../support/scratch.ts';
import { folderOf } from './support/checkpoint.ts';
import { splitGguf } from './support/gguf.ts';
import { sha256 } from './support/hub.ts';

const ABC = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';
const abcFile = () => join(folderOf({ m: Buffer.from('abc') }), 'm');

beforeEach(() => void vi.stubEnv('AIGLAB_CACHE', scratchFolder()));
afterEach(() => void vi.unstubAllEnvs());

test('an unchanged file is read once', async () => {
  const path = abcFile();
  const onProgress = vi.fn();
  for (const _ of [1, 2])
    expect(await digestArtifact(path, { onProgress })).toEqual({ sha256: ABC, sizeBytes: 3, files: [path] });
  expect(onProgress).toHaveBeenCalledOnce();
});

test('an edit is seen at once, though it keeps the size and the modification time', async () => {
  const path = abcFile();
  for (const text of ['abd', 'abe', 'abf', 'abg']) {
    writeFileSync(path, text);
    utimesSync(path, 1000, 1000);
    expect((await digestArtifact(path)).sha256).toBe(sha256(text));
  }
});

test('a cache that cannot be written is no error', async () => {
  vi.stubEnv('AIGLAB_CACHE', abcFile());
  expect((await digestArtifact(abcFile())).sha256).toBe(ABC);
});

test('the digest of a split model covers every part, and no name', async () => {
  const parts = await splitGguf();
  const expected = sha256(parts.map((part) => `${sha256(readFileSync(part))}\n`).join(''));
  expect(await digestArtifact(parts[0])).toMatchObject({ sha256: expected, files: parts });
  expect((await digestArtifact((await splitGguf('other'))[0])).sha256).toBe(expected);
});

test("a folder's digest is that of its sha256sum listing, through links and without hidden files", async () => {
  const folder = folderOf({ b: Buffer.from('abc'), '.DS_Store': Buffer.from('x') });
  mkdirSync(join(folder, 'a'));
  symlinkSync(abcFile(), join(folder, 'a', 'linked'));
  symlinkSync(folder, join(folder, 'a', 'loop'));
  expect(await digestArtifact(folder)).toMatchObject({ sha256: sha256(`${ABC}  a/linked\n${ABC}  b\n`), sizeBytes: 6 });
});

test('a missing file and an empty folder have no digest', async () => {
  await expect(digestArtifact(join(scratchFolder(), 'none'))).rejects.toMatchObject({ code: 'model_not_found' });
  await expect(digestArtifact(scratchFolder())).rejects.toThrow(/holds no files/);
});
