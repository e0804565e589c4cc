import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { Header } from 'tar';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { packFolders } from '../../lab/publish/pack.ts';
import { verify } from '../../lab/review/review.ts';
import { verifiedFolders } from '../../lab/review/verified-folders.ts';
import { unpack } from '../../lab/seal/unpack.ts';
import { aiglab } from '../support/cli.ts';
import { record, trialAt } from '../support/records.ts';
import { scratchFolder } from '../support/scratch.ts';
import { bareFile, complaints, copyOf, editJson, experimented, measured, published } from '../verify/support.ts';

const run = await measured();
afterEach(() => vi.unstubAllEnvs());

const pack = async (paths, options = {}, out = join(scratchFolder(), 'a.tgz')) =>
  packFolders(await verifiedFolders(paths), out, options);

describe('pack', () => {
  test('gives the same bytes whatever the order, place, times and modes, and names no user', async () => {
    const long = await published(record([trialAt(0, 50)], (own) => Object.assign(own, { run_id: 'r'.repeat(200) })));
    const copy = copyOf(run.folder);
    utimesSync(join(copy, 'extract.json'), 5, 5);
    chmodSync(join(copy, 'detail.json'), 0o700);
    writeFileSync(join(copy, '.DS_Store'), 'x');
    const [first, second] = [await pack([run.folder, long]), await pack([long, copy])];
    expect(readFileSync(second.path).equals(readFileSync(first.path))).toBe(true);
    expect(second.ignored).toEqual([join(copy, '.DS_Store')]);
    expect(readFileSync(first.path).toString('hex', 3, 10)).toBe('000000000000ff');
    const header = new Header(gunzipSync(readFileSync(first.path)));
    expect(header).toMatchObject({ uid: undefined, gid: undefined, mtime: new Date(0), mode: 0o644 });
    expect(`${header.uname ?? ''}${header.gname ?? ''}`).toBe('');

    const unpacked = scratchFolder();
    await execa('tar', ['-xzf', first.path, '-C', unpacked]);
    expect(readdirSync(join(unpacked, 'extracts'))).toEqual([basename(run.folder), 'r'.repeat(200)]);
    for (const path of [unpacked, first.path])
      expect(await verify([path])).toMatchObject({ ok: true, results: [{}, {}] });
  });

  test('stores hard links as files, since verify refuses links', async () => {
    const first = copyOf(run.folder);
    const second = scratchFolder();
    for (const name of readdirSync(first)) linkSync(join(first, name), join(second, name));
    // tar only looks for links below the current folder.
    const cwd = process.cwd();
    onTestFinished(() => process.chdir(cwd));
    process.chdir(first);
    const folders = [first, second].map((path, at) => ({ path, name: `copy-${at}`, isPrivate: false }));
    const { path } = await packFolders(folders, join(scratchFolder(), 'a.tgz'));
    const { stdout } = await execa('tar', ['-tvzf', path], { lines: true });
    expect(stdout.map((line) => line.slice(0, 10))).toEqual(Array(6).fill('-rw-r--r--'));
  });

  test('takes a private run only when told to', async () => {
    const out = join(scratchFolder(), 'a.tgz');
    const refused = await aiglab(['pack', run.out, '--out', out]);
    expect([refused.exitCode, refused.stderr, existsSync(out)]).toEqual([
      2,
      expect.stringContaining('--include-private'),
      false,
    ]);
    const { folders } = await pack([run.out], { includePrivate: true }, out);
    expect(folders).toEqual(['extracts', 'runs'].map((kind) => `${kind}/${run.extract.run_id}`));
    expect([statSync(out).mode & 0o777, (await verify([out])).ok]).toEqual([0o600, true]);
  });

  test('takes the extracts of an experiment along', async () => {
    const { path, folders } = await pack([(await experimented()).folder]);
    expect(folders).toHaveLength(3);
    expect(await verify([path])).toMatchObject({ ok: true, results: [{ path: join(path, 'extracts/x') }, {}, {}] });
  });

  test('refuses what does not verify, a bare file, one run twice, and an archive inside a sealed folder', async () => {
    const edited = copyOf(run.folder);
    editJson(join(edited, 'extract.json'), (own) => Object.assign(own, { notice: '' }));
    await expect(pack([edited])).rejects.toMatchObject({ exitCode: 1 });
    await expect(pack([bareFile(run.extract)])).rejects.toThrow('is a bare file');
    await expect(pack([run.folder, copyOf(run.folder)])).rejects.toThrow('would both be');
    await expect(pack([run.folder], {}, join(run.folder, 'a.tgz'))).rejects.toThrow('cannot go inside');
  });

  test('does not pack its own earlier archive', async () => {
    const extracts = copyOf(join(run.out, 'extracts'));
    const again = () => pack([extracts], {}, join(extracts, 'all.tgz'));
    expect(await again()).toEqual(await again());
  });
});

function tarOf(entries) {
  const blocks = entries.flatMap(({ content = '', ...fields }) => {
    const [header, body] = [Buffer.alloc(512), Buffer.from(content)];
    new Header({ type: 'File', size: body.length, mode: 0o644, ...fields }).encode(header);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

const honest = () =>
  readdirSync(run.folder).map((name) => ({ path: `r/${name}`, content: readFileSync(join(run.folder, name)) }));
const archiveOf = (entries) => bareFile(gzipSync(tarOf(entries)), 'a.tgz');

describe('reading an archive', () => {
  test("takes stock tar's, of a folder or of its contents, gzipped or not, under any name", async () => {
    for (const args of [
      ['-czf', 'a.tgz', '-C', run.out, 'extracts'],
      ['-cf', 'a.tgz', '-C', run.folder, '.'],
    ]) {
      const cwd = scratchFolder();
      await execa('tar', args, { cwd });
      renameSync(join(cwd, 'a.tgz'), join(cwd, 'download'));
      expect(await verify([join(cwd, 'download')])).toMatchObject({
        ok: true,
        results: [{ bytes: { status: 'passed' } }],
      });
    }
  });

  test("names the Finder's files and ignores them", async () => {
    const { ok, results } = await verify([archiveOf([...honest(), { path: '._r' }, { path: 'r/._extract.json' }])]);
    expect([ok, results[0].bytes.note]).toEqual([true, '2 files match SHA256SUMS; ignored ._extract.json']);
  });

  test.each([
    ['../../out leads outside', () => [{ path: '../../out' }]],
    ['r/../../out leads outside', () => [{ path: 'r/../../out' }]],
    ['/out leads outside', (around) => [{ path: join(around, 'out') }]],
    ['r/up is a link', (around) => [{ path: 'r/up', type: 'SymbolicLink', linkpath: around }, { path: 'r/up/out' }]],
    ['r/same is a link', () => [{ path: 'r/same', type: 'Link', linkpath: 'r/extract.json' }]],
    ['r/pipe is a link or a device', () => [{ path: 'r/pipe', type: 'FIFO' }]],
    ['r/holes is not a plain file', () => [{ path: 'r/holes', type: 'SparseFile' }]],
    ['./r/extract.json stands twice', () => [{ path: './r/extract.json' }]],
    ['r/EXTRACT.json stands twice', () => [{ path: 'r/EXTRACT.json' }]],
    ['r/extract.json/x is both a file and a folder', () => [{ path: 'r/extract.json/x' }]],
    ['notes.txt is not in SHA256SUMS', () => [{ path: 'r/notes.txt' }]],
    ['install.sh belongs to no result', () => [{ path: 'install.sh' }]],
    ['.hidden/x belongs to no result', () => [{ path: '.hidden/x' }]],
    ['inner.tgz belongs to no result', () => [{ path: 'inner.tgz', content: gzipSync(tarOf(honest())) }]],
    ['past its limit of 512 MiB', () => [{ path: 'r/big', size: 2 ** 32 }]],
  ])('fails where %s, and leaves nothing behind', async (expected, entries) => {
    const around = scratchFolder();
    const archive = archiveOf([...honest(), ...entries(around)]);
    mkdirSync(join(around, 'tmp'));
    vi.stubEnv('TMPDIR', join(around, 'tmp'));
    const report = await verify([archive]);
    expect([report.ok, report.unreadable]).toEqual([false, []]);
    expect(JSON.stringify(report.results)).toContain(expected);
    expect(JSON.stringify(report)).not.toContain(join(around, 'tmp'));
    expect(readdirSync(around, { recursive: true })).toEqual(['tmp']);
  });

  test('fails where a file is missing', async () => {
    expect(await complaints(archiveOf(honest().filter(({ path }) => path !== 'r/detail.json')))).toBe(
      'detail.json is missing',
    );
  });

  test('counts entries and padding against the limits', async () => {
    const within = (archive, entries) => unpack(archive, scratchFolder(), { limits: { mib: 1, entries } });
    await expect(within(archiveOf(honest()), 2)).rejects.toThrow('more than 2 entries');
    const padded = bareFile(gzipSync(Buffer.concat([tarOf(honest()), Buffer.alloc(2 ** 21)])), 'a.tgz');
    await expect(within(padded, 3)).rejects.toThrow('exceeds the limit of 1 MiB');
  });

  test.each([
    ['cut', (tar) => gzipSync(tar).subarray(0, 2000)],
    ['cut before it was gzipped', (tar) => gzipSync(tar.subarray(0, -1024))],
    ['gzipped twice', (tar) => gzipSync(gzipSync(tar))],
    ['of text', () => gzipSync('words '.repeat(1000))],
    ['empty', () => ''],
  ])('says that one which is %s cannot be read', async (_, spoil) => {
    const { results, unreadable } = await verify([bareFile(spoil(tarOf(honest())), 'a.tgz')]);
    expect([results, unreadable]).toMatchObject([
      [],
      [{ message: expect.stringContaining('is not a whole tar archive') }],
    ]);
  });
});
