import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openResults, verify } from '../../lab/review/review.ts';
import { sealFolder } from '../../lab/seal/seal.ts';
import { withinTimeForSize } from '../../lab/verify/documents.ts';
import { aiglab, CLI } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { bareFile, complaints, copyOf, editJson, forge, leavesOf, measured, problemsIn, withValue } from './support.ts';

const run = await measured();

async function opened(...paths) {
  const all = [];
  for await (const item of openResults(paths)) all.push(item);
  return all;
}

describe('finding results', () => {
  test('a private run yields the files that it published, and a path that is named twice counts once', async () => {
    const all = await opened(run.out, run.folder, join(run.out, 'extracts'));
    expect(all.map(({ verification }) => [verification.kind, verification.ok])).toEqual([
      ['extract', true],
      ['run', true],
    ]);
    for (const { extract, detail } of all)
      expect({ extract, detail }).toEqual({ extract: run.extract, detail: run.detail });
  });

  test('a broken file is named, other JSON is passed over, and the rest are reported, with exit 2', async () => {
    const folder = scratchFolder();
    cpSync(run.folder, join(folder, 'good'), { recursive: true });
    writeFileSync(join(folder, 'bare.json'), JSON.stringify(run.extract));
    writeFileSync(join(folder, 'cut.json'), '{"sche');
    writeFileSync(join(folder, 'plan.json'), '{"name": "something else"}');
    const { exitCode, stdout } = await aiglab(['verify', folder, '--json']);
    expect([exitCode, JSON.parse(stdout)]).toMatchObject([
      2,
      { ok: false, results: [{ ok: true }, { ok: true }], unreadable: [{ path: join(folder, 'cut.json') }] },
    ]);
  });

  test('nothing to verify is never a success', async () => {
    expect(await complaints(scratchFolder())).toContain('holds no run and no extract');
    expect(await complaints(join(run.out, 'absent'))).toContain('it does not exist');
    expect(await complaints(join(run.folder, 'detail.json'))).toContain('only a part of a result');
  });

  test('a link is followed to a result, and a loop of links ends', async () => {
    const folder = scratchFolder();
    symlinkSync(run.folder, join(folder, 'latest'));
    symlinkSync(folder, join(folder, 'loop'));
    expect(await verify([folder])).toMatchObject({ ok: true, results: [{ path: join(folder, 'latest') }] });
  });

  test("another tool's checksums over several extracts are checked", async () => {
    const folder = scratchFolder();
    mkdirSync(join(folder, 'more'));
    for (const name of ['a.json', 'more/b.json', 'c.json'])
      writeFileSync(join(folder, name), JSON.stringify(run.extract));
    await sealFolder(folder);
    expect((await verify([folder])).results.map(({ bytes }) => bytes.status)).toEqual(['passed', 'passed', 'passed']);
    editJson(join(folder, 'more/b.json'), (own) => Object.assign(own.model, { name: 'Another' }));
    rmSync(join(folder, 'c.json'));
    const { results } = await verify([folder]);
    expect(results.map(({ kind, ok }) => [kind, ok])).toEqual([
      ['collection', false],
      ['extract', true],
      ['extract', false],
    ]);
    expect(problemsIn({ results }).map(({ message }) => message)).toContain('c.json is missing');
  });

  test('a file that is named inside its folder is still held to its checksum', async () => {
    const path = join(copyOf(run.folder), 'extract.json');
    editJson(path, (own) => Object.assign(own.model, { name: 'Another' }));
    expect(await complaints(path)).toBe('extract.json does not match its checksum');
  });

  test('a second result cannot ride along in a sealed folder', async () => {
    const folder = copyOf(run.runFolder);
    writeFileSync(join(folder, 'extract.json'), '{}');
    await sealFolder(folder);
    expect(await complaints(folder)).toContain('extract.json is a second result');
  });
});

describe('--source', () => {
  test('takes the run, runs/, or the folder above', async () => {
    for (const source of [run.runFolder, join(run.out, 'runs'), run.out]) {
      expect((await verify([run.folder], { source })).results[0].source.status).toBe('passed');
    }
  });

  test('catches what was edited everywhere and resealed, which nothing else can', async () => {
    const folder = copyOf(run.folder);
    await forge(folder, 'detail.json', ({ record }) => Object.assign(record.identity.model, { name: 'Bigger' }));
    await forge(folder, 'extract.json', ({ model }) => Object.assign(model, { name: 'Bigger' }));
    expect(await complaints(folder)).toBe('');
    expect(await complaints(folder, { source: run.runFolder })).toContain(
      'model.name is "Bigger", but the run gives "Scripted"',
    );
  });

  test('fails for another run, and for a run that was edited', async () => {
    expect(await complaints(run.folder, { source: (await measured()).runFolder })).toContain('names another run');
    const source = copyOf(run.runFolder);
    editJson(join(source, 'host.json'), ({ os }) => Object.assign(os, { version: '99' }));
    expect(await complaints(run.folder, { source })).toContain('host.json does not match its checksum');
  });
});

describe('a newer format', () => {
  test('does not excuse a broken seal', async () => {
    const folder = copyOf(run.folder);
    editJson(join(folder, 'detail.json'), (own) => Object.assign(own, { schema: 'aiglab.detail/9' }));
    expect((await verify([folder])).results).toMatchObject([{ bytes: { status: 'failed' } }]);
  });
});

describe('bad input', () => {
  test.each([
    ['', 'not JSON'],
    ['null', 'must be a set of keys and values'],
    ['{"schema": 1, "schema": 2}', 'stands twice'],
    [`${'['.repeat(100_000)}${']'.repeat(100_000)}`, 'nests deeper'],
    ['{"a": "\\":", "b" : 1, "\\u0062"\n: 2}', 'stands twice'],
    [`[${'0,'.repeat(8_000_000)}0]`, 'holds over 8000000 values'],
    [Buffer.of(0x7b, 0xc3, 0x28), 'not UTF-8'],
  ])('%#: is explained', async (content, expected) => {
    expect(await complaints(bareFile(content))).toContain(expected);
  });

  test('a check that does not end is given up', () => {
    function endless() {
      for (;;);
    }
    expect(() => withinTimeForSize('big.json', 300_000, endless, 10)).toThrow('big.json was given up');
  });

  test('no value anywhere makes a check throw', async () => {
    const odd = fc.constantFrom(null, 0, -1, 1e308, 5e-324, 2 ** 53, '', 'constructor', '__proto__', true, [], {}, [
      [],
    ]);
    const places = leavesOf(run.extract).flatMap(({ path }) => [path, path.slice(0, -1)]);
    const edits = fc.sample(fc.tuple(fc.constantFrom(...places), odd), 300);
    const folder = scratchFolder();
    const files = edits.map(([path, value], at) => {
      writeFileSync(join(folder, `${at}.json`), JSON.stringify(withValue(run.extract, path, value)));
      return join(folder, `${at}.json`);
    });
    const { results, unreadable } = await verify(files);
    expect([results.length, unreadable]).toEqual([300, []]);
  });

  test('a pipe in the place of a journal, a result or its checksums is not waited for', async () => {
    for (const [from, name] of [
      [run.runFolder, 'journal.jsonl'],
      [run.folder, 'extract.json'],
      [run.folder, 'SHA256SUMS'],
    ]) {
      const folder = copyOf(from);
      rmSync(join(folder, name));
      await execa('mkfifo', [join(folder, name)]);
      expect(await complaints(folder)).toContain(`${name} is a link or a device`);
    }
  });

  test('no control character reaches the terminal, in text or in JSON, and no line can be posed', async () => {
    const hostile = '\u001b[2J\u009b2J\u202e\r\n1 verified, 0 failed.';
    const folder = copyOf(run.folder);
    writeFileSync(join(folder, hostile), '');
    const paths = [
      folder,
      bareFile({ ...run.extract, methodology_version: hostile }, `${hostile}.json`),
      bareFile({ ...run.extract, [hostile]: 1 }),
      bareFile(hostile),
    ];
    for (const { stdout, exitCode } of await Promise.all(
      [[], ['--json']].map((flags) => aiglab(['verify', ...paths, ...flags])),
    )) {
      expect(exitCode).toBe(1);
      expect(stdout).toContain('u009b');
      expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e|^1 verified, 0 failed/mu);
    }
  });
});

test('the one-file verifier gives the same answers, far from any package', async () => {
  const built = join(scratchFolder(), 'aiglab-verify.mjs');
  cpSync(join(CLI, '../../aiglab-verify.mjs'), built);
  const archive = join(scratchFolder(), 'a.tgz');
  await aiglab(['pack', run.folder, '--out', archive]);
  const policy = bareFile('workloads: [quick]', 'policy.yaml');
  const args = [archive, run.runFolder, '--source', run.out, '--policy', policy, '--json'];
  const [alone, whole] = await Promise.all([
    execa(process.execPath, [built, ...args], { reject: false }),
    aiglab(['verify', ...args]),
  ]);
  expect([alone.exitCode, alone.stdout, alone.stderr]).toEqual([1, whole.stdout, '']);
  expect(JSON.parse(alone.stdout).results[0]).toMatchObject({
    source: { status: 'passed' },
    policy: { status: 'failed' },
  });
  expect(readFileSync(built, 'utf8')).not.toContain(join(CLI, '../../..'));
});
