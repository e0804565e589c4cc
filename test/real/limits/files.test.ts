// Each input, just past each of its limits or built to be slow, under a cap on memory and time.
import { cpSync, mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { expect, test } from 'vitest';
import { checkpointFiles, folderOf } from '../../models/support/checkpoint.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { capped, MIB } from './support.ts';

const EXTRACTS = new URL('../../../extracts/', import.meta.url).pathname;
const EXTRACT = join(
  EXTRACTS,
  readdirSync(EXTRACTS).find((name) => name.includes('-native-')),
);

const PARQUET_RUN = new URL('../../files/fixtures/parquet/bomb-run.parquet', import.meta.url);

const lines = (count, lineAt) => Array.from({ length: count }, (_, at) => `${lineAt(at)}\n`).join('');
const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
const workload = (body) => `id: w\nversion: 1\n${body}`;
const experiment = (body) => `id: e\nworkload: quick\nruntime: native\nmodel: m.gguf\n${body}`;
const upTo = (count) => `[${Array.from({ length: count }, (_, at) => at + 1).join(', ')}]`;
const laughs = `a0: &a0 x\n${lines(12, (at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`).join(', ')}]`)}`;
const tarOf = (entries) =>
  gzipSync(
    Buffer.concat([
      ...entries.map((entry) => {
        const block = Buffer.alloc(512);
        new Header({ type: 'File', size: 0, mode: 0o644, mtime: new Date(0), ...entry }).encode(block);
        return block;
      }),
      Buffer.alloc(1024),
    ]),
  );
function ggufHead(tensors, keys, ...rest) {
  const counts = Buffer.from(new BigUint64Array([BigInt(tensors), BigInt(keys)]).buffer);
  return Buffer.concat([Buffer.from('GGUF\x03\0\0\0', 'latin1'), counts, ...rest]);
}

/** A small checkpoint in `c/`, with some of its files replaced. */
const checkpoint = (changed) =>
  Object.fromEntries(
    Object.entries({ ...checkpointFiles('qwen2'), ...changed }).map(([name, file]) => [`c/${name}`, file]),
  );
const safetensors = (header, length = header.length) => ({
  mib: 999,
  start: Buffer.concat([Buffer.from(new BigUint64Array([BigInt(length)]).buffer), Buffer.from(header)]),
});

const ECHO = ['--runtime', 'command', '--', 'echo', '{prompt}', 'X_RESULT decode_tokens=1 decode_ms=1'];
const run = (file, ...flags) => ['run', file, ...flags, ...ECHO];
const PLAN = ['experiment', 'e.yaml', '--dry-run'];
const CONVERT = ['model', 'inspect', './c'];
const VERIFY = ['verify', 'x'];

/** A file is its content, or a size in MiB with or without a start. `x/` is a real extract before they are written. */
async function attempt(args, files) {
  const cwd = scratchFolder();
  cpSync(EXTRACT, join(cwd, 'x'), { recursive: true });
  for (const [name, given] of Object.entries(files)) {
    const path = join(cwd, name);
    const { mib, start } = typeof given === 'number' ? { mib: given, start: '' } : given.mib ? given : { start: given };
    mkdirSync(join(path, '..'), { recursive: true });
    writeFileSync(path, start);
    if (mib) truncateSync(path, mib * MIB);
  }
  return capped(args, cwd);
}

// biome-ignore format: one case to a line
const REFUSALS = [
  ['a large workload', run('w.yaml'), () => ({ 'w.yaml': 17 }), /limit for such a file is 16 MiB/],
  ['a workload that never ends', run('/dev/zero'), () => ({}), /not a plain file/],
  ['many YAML tokens', run('w.yaml'), () => ({ 'w.yaml': `a: [${'1, '.repeat(5e6)}]` }), /1000000 YAML tokens/],
  ['deep YAML', run('w.yaml'), () => ({ 'w.yaml': `a: ${nested(400_000)}` }), /deeper than 32/],
  ['deep YAML without brackets', run('w.yaml'), () => ({ 'w.yaml': `${'- '.repeat(400_000)}a` }), /deeper than 32/],
  ['aliases of aliases in a workload', run('w.yaml'), () => ({ 'w.yaml': laughs }), /alias/],
  ['aliases of aliases in an experiment', PLAN, () => ({ 'e.yaml': laughs }), /alias/],
  ['aliases of aliases in a policy', [...VERIFY, '--policy', 'p.yaml'], () => ({ 'p.yaml': laughs }), /alias/],
  ['merges of merges', run('w.yaml'), () => ({ 'w.yaml': `a0: &a0 {}\n${lines(40, (at) => `a${at + 1}: &a${at + 1} {<<: [*a${at}, *a${at}]}`)}` }), /alias/],
  ['very many anchors', run('w.yaml'), () => ({ 'w.yaml': lines(50_000, (at) => `- [&a${at} x, *a${at}]`) }), /alias/],
  ['aliases of a long text', run('w.yaml'), () => ({ 'w.yaml': `[&a ${'x'.repeat(MIB)}${', *a'.repeat(900)}]` }), /past 64 MiB/],
  ['very many wrong values', run('w.yaml'), () => ({ 'w.yaml': workload(`tasks:\n${lines(50_000, () => '- {id: 1, prompt: []}')}`) }), /must be text/],
  ['the most wrong values that fit', run('w.yaml'), () => ({ 'w.yaml': workload(`tasks: [${'1,'.repeat(300_000)}1]`) }), /must be a set of keys/],
  ['a large file of prompts', run('p.csv'), () => ({ 'p.csv': 65 }), /limit for such a file is 64 MiB/],
  ['many rows of CSV', run('p.csv'), () => ({ 'p.csv': `prompt\n${'a\n'.repeat(30e6)}` }), /250000 rows/],
  ['many rows of JSONL', run('p.jsonl'), () => ({ 'p.jsonl': '{"prompt":"a"}\n'.repeat(4e6) }), /250000 rows/],
  ['only empty rows', run('p.csv'), () => ({ 'p.csv': `prompt,answer\n${'\n'.repeat(30e6)}` }), /no rows/],
  ['only rows of separators', run('p.csv'), () => ({ 'p.csv': `prompt,answer\n${',,\n'.repeat(10e6)}` }), /no rows/],
  ['many columns', run('p.csv'), () => ({ 'p.csv': `prompt,${upTo(5000).slice(1, -1)}\na` }), /1000 columns/],
  ['a row of very many cells', run('p.csv'), () => ({ 'p.csv': `prompt,answer\n${'a,'.repeat(30e6)}` }), /a row may have 8 MiB/],
  ['a deep row', run('p.jsonl'), () => ({ 'p.jsonl': `{"prompt":"a","b":${nested(20e6)}}` }), /deeper than 64/],
  ['a row of very many values', run('p.jsonl'), () => ({ 'p.jsonl': `{"prompt":"a","b":[${'{},'.repeat(20e6)}{}]}` }), /values/],
  ['many rows of a JSON list', run('p.json'), () => ({ 'p.json': `[${'{"prompt":"a"},'.repeat(1e6)}{}]` }), /250000 rows/],
  ['many rows in an object', run('p.json'), () => ({ 'p.json': `{"data":[${'"a",'.repeat(7e6)}"a"]}` }), /250000 rows/],
  ['a deep JSON list', run('p.json'), () => ({ 'p.json': nested(20e6) }), /deeper than 64/],
  ['many keys over all rows', run('p.jsonl'), () => ({ 'p.jsonl': lines(200_000, (at) => `{"k${at}":1,"prompt":"a","answer":1}`) }), /1000 columns/],
  ['a context that multiplies', run('p.json'), () => ({ 'p.json': `{"context":"${'x'.repeat(MIB)}","qas":[${'"a",'.repeat(9999)}"a"]}` }), /past 64 MiB/],
  ['very many options', run('p.csv'), () => ({ 'p.csv': `question,choices\na,"[${'1 '.repeat(3e6)}]"` }), /26 options/],
  ['very many turns', run('p.jsonl'), () => ({ 'p.jsonl': `{"turns":[${'"a",'.repeat(3e6)}"a"]}` }), /1000 turns/],
  ['a small file that unpacks to a large one', run('p.jsonl.gz'), () => ({ 'p.jsonl.gz': gzipSync(Buffer.alloc(65 * MIB, 'a')) }), /more than 64 MiB/],
  ['Parquet that repeats a value without end', run('p.parquet'), () => ({ 'p.parquet': readFileSync(PARQUET_RUN) }), /cannot be read as Parquet/],
  ['one file named many times', run('w.yaml'), () => ({ 'p.txt': 'a'.repeat(8 * MIB), 'w.yaml': workload(`tasks:\n${lines(999, (at) => `- {id: t${at}, prompt_file: p.txt}`)}`) }), /more than 64 MiB/],
  ['a template that multiplies', run('w.yaml'), () => ({ 'p.csv': `a\n${lines(9, () => 'x'.repeat(MIB))}`, 'w.yaml': workload(`dataset: {file: p.csv, template: "${'{{a}}'.repeat(9999)}"}`) }), /past 64 MiB/],
  ['very many token ids', run('w.yaml'), () => ({ 'ids.txt': '1 '.repeat(30e6), 'w.yaml': workload('tasks: [{id: a, tokens_file: ids.txt}]') }), /token ids/],
  ['much filler', run('w.yaml'), () => ({ 'w.yaml': workload(`tasks:\n${lines(9999, (at) => `- {id: t${at}, prompt_tokens: 262144}`)}`) }), /limit is 16000000/],
  ['a long prompt', run('prompt-ladder:257k'), () => ({}), /up to 262144/],
  ['many attempts', run('quick', '--repetitions', '10000', '--concurrency', '1024'), () => ({}), /limit for one run is 100000/],
  ['a deep flag', run('quick', '--extra-body', `{"a":${nested(50_000)}}`), () => ({}), /deeper than 64/],
  ['many cells', PLAN, () => ({ 'e.yaml': experiment(`matrix: {seed: ${upTo(999)}, threads: ${upTo(999)}, top_k: ${upTo(999)}}`) }), /limit is 1000/],
  ['many repetitions', PLAN, () => ({ 'e.yaml': experiment(`repetitions: 10000\nmatrix: {seed: ${upTo(999)}}`) }), /limit is 100000/],
  ['a large workload in many cells', PLAN, () => ({ 'p.csv': `prompt\n${'a'.repeat(MIB)}`, 'e.yaml': experiment(`matrix: {seed: ${upTo(999)}}`).replace('quick', 'p.csv') }), /more than 128 MiB/],
  ['a large import', ['import', 'r.json'], () => ({ 'r.json': 33 }), /limit for such a file is 32 MiB/],
  ['many results', ['import', 'r.md'], () => ({ 'r.md': `| model | test | t/s |\n|-|-|-|\n${lines(1e6, (at) => `| m | tg${at + 1} | 1 ± 0 |`)}` }), /50000 rows/],
  ['more results than are kept', ['import', 'r.md'], () => ({ 'r.md': `| model | test | t/s |\n|-|-|-|\n${lines(20_001, (at) => `| m | tg${at + 1} | 1 ± 0 |`)}` }), /limit is 20000/],
  ['a deep import', ['import', 'r.json'], () => ({ 'r.json': '{"a":'.repeat(6e6) }), /500000 JSON objects/],
  ['an import of very many objects', ['import', 'r.json'], () => ({ 'r.json': '{}'.repeat(15e6) }), /500000 JSON objects/],
  ['an import of very many records', ['import', 'r.log'], () => ({ 'r.log': 'X_RESULT a=1 '.repeat(2e6) }), /100000 records/],
  ['an import of white space', ['import', 'r.log'], () => ({ 'r.log': `t/s tok/s _RESULT total duration: tokens-per-sec {"a":1,${' '.repeat(30e6)}x}` }), /no result/],
  ['a large extract', ['verify', 'extract.json'], () => ({ 'extract.json': 257 }), /limit for such a file is 256 MiB/],
  ['a deep extract', VERIFY, () => ({ 'x/extract.json': nested(3e6) }), /deeper than 64/],
  ['an extract of many values', VERIFY, () => ({ 'x/extract.json': `[${'{},'.repeat(20e6)}1]` }), /8000000 values/],
  ['a deep schema', run('w.yaml'), () => ({ 's.json': nested(30e6), 'w.yaml': workload('tasks: [{id: a, prompt: a, check: {json: {schema_file: s.json}}}]') }), /deeper than 64/],
  ['a long map of numbers', PLAN, () => ({ 'e.yaml': experiment(`pairs: -1\nenv:\n${lines(60_000, (at) => `  V${at}: 1`)}`) }), /pairs/],
  ['empty rows between others', run('p.csv'), () => ({ 'p.csv': `prompt,answer\n${',\n'.repeat(10e6)}a,b` }), /250000 rows/],
  ['a large checksum file', VERIFY, () => ({ 'x/SHA256SUMS': 17 }), /exceeds 16 MiB/],
  ['a checksum file of bad lines', VERIFY, () => ({ 'x/SHA256SUMS': 'x\n'.repeat(8e6) }), /not a sha256 checksum line/],
  ['a large sealed file', VERIFY, () => ({ 'x/big': 4097, 'x/SHA256SUMS': `${'0'.repeat(64)}  big\n` }), /exceeds 4096 MiB/],
  ['a large signature', [...VERIFY, '--signers', 's'], () => ({ s: 'ssh-ed25519 AAAAC3', 'x/SHA256SUMS.sig': 1 }), /not a signature/],
  ['a large signers file', [...VERIFY, '--signers', 's'], () => ({ s: 17 }), /limit for such a file is 16 MiB/],
  ['a signer of white space', [...VERIFY, '--signers', 's'], () => ({ s: `a${' '.repeat(8 * MIB)}b` }), /not an SSH public key/],
  ['deep folders', ['verify', 'd'], () => ({ [`${'d/'.repeat(40)}f`]: 'a' }), /more than 32 folders deep/],
  ['a large archive', ['verify', 'a.tgz'], () => ({ 'a.tgz': tarOf([{ path: 'a', size: 513 * MIB }]) }), /limit of 512 MiB/],
  ['an archive of many entries', ['verify', 'a.tgz'], () => ({ 'a.tgz': tarOf(Array(20_001).fill({ path: 'a/', type: 'Directory' })) }), /20000 entries/],
  ['a deep archive', ['verify', 'a.tgz'], () => ({ 'a.tgz': tarOf([{ path: `${'d/'.repeat(17)}f` }]) }), /16 folders deep/],
  ['a GGUF of many keys', ['model', 'inspect', './m.gguf'], () => ({ 'm.gguf': { mib: 999, start: ggufHead(0, 262_145) } }), /keys/],
  ['a GGUF with a long header', ['model', 'inspect', './m.gguf'], () => ({ 'm.gguf': { mib: 999, start: ggufHead(0, 1, Buffer.from('0000002000000000', 'hex')) } }), /damaged/],
  ['a large tokenizer', CONVERT, () => checkpoint({ 'tokenizer.json': 129 }), /limit for such a file is 128 MiB/],
  ['a deep configuration', CONVERT, () => checkpoint({ 'config.json': nested(30e6) }), /deeper than 64/],
  ['a long safetensors header', CONVERT, () => checkpoint({ 'model.safetensors': safetensors('', 100_000_001) }), /limit is 100000000/],
  ['a safetensors header of many values', CONVERT, () => checkpoint({ 'model.safetensors': safetensors(`{"a":[${'{},'.repeat(30e6)}1]}`) }), /8000000 values/],
];

test.concurrent.each(REFUSALS)('%s is refused', async (_, args, filesOf, message) => {
  const { exitCode, all } = await attempt(args, filesOf());
  expect(all).toMatch(message);
  expect([1, 2]).toContain(exitCode);
});

test.concurrent.each([
  ['a regular expression', `regex: '^(a+)+$'`, `${'a'.repeat(60)}!`],
  ["a schema's pattern", `json: {schema: {pattern: '^(a+)+$'}}`, `'"${'a'.repeat(60)}!"'`],
])('%s that would run for years fails its task, and the run goes on', async (_, check, prompt) => {
  const tasks = `- {id: slow, prompt: ${prompt}, check: {${check}}}\n- {id: fine, prompt: b, check: {contains: b}}`;
  const files = { 'w.yaml': workload(`cache: warm\nwarmups: 0\nrepetitions: 1\ntasks:\n${tasks}`) };
  const { exitCode, all } = await attempt(run('w.yaml'), files);
  expect([exitCode, all]).toEqual([0, expect.stringMatching(/1 of 2 attempts succeeded\. Checker did not finish/)]);
});

test.concurrent('a chat template that would run for years is given up', async () => {
  const loop = (inner) => `{% for a in range(99999) %}${inner}{% endfor %}`;
  const files = checkpointFiles('qwen2', { settings: { chat_template: loop(loop(loop(''))) } });
  const { exitCode, all } = await capped(
    ['run', 'quick', '--runtime', 'native', '--model', folderOf(files)],
    scratchFolder(),
  );
  expect([exitCode, all]).toEqual([2, expect.stringMatching(/chat template .* failed: .*timed out after 10000ms/)]);
});
