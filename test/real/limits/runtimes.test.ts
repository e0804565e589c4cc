// Servers and commands that answer too much, or what is slow to read, under a cap on memory and time.
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/scratch.ts';
import { answering, CHAT, delta, event, scriptedServer, text, workloadFile } from '../../support/scripted-server.ts';
import { capped, MIB } from './support.ts';

const MODELS = '/v1/models';
const OK = 'HTTP/1.1 200 OK\r\n';

/** Writes to the connection itself: `opening`, and then `piece` for as long as it is read. */
const endless = (opening, piece) => (_, response) => {
  function* pieces() {
    yield opening;
    const many = piece.repeat(Math.ceil(2 ** 16 / piece.length));
    while (true) yield many;
  }
  Readable.from(pieces()).pipe(response.socket);
};
const stream = (piece, opening = '') => endless(`${OK}\r\n${opening}`, piece);

function run(...flags) {
  const workload = workloadFile(undefined, { cache: 'warm', warmups: 0, repetitions: 1 });
  return capped(['run', workload, ...flags], scratchFolder());
}

const calls = (count) => Array.from({ length: count }, (_, index) => ({ index }));

// biome-ignore format: one case to a line
test.each([
  ['a list of models that never ends', MODELS, () => stream('{"id":"a"},', '{"data":['), /more than 32 MiB/],
  ['a deep list of models', MODELS, () => answering(200, `{"data":${'['.repeat(15e6)}${']'.repeat(15e6)}}`), /deeper than 64/],
  ['a list of very many values', MODELS, () => answering(200, `{"data":[${'{},'.repeat(11e6)}{}]}`), /8000000 values/],
  ['headers that never end, before a run', MODELS, () => endless(OK, 'a: b\r\n'), /Header overflow/],
  ['headers that never end', CHAT, () => endless(OK, 'a: b\r\n'), /not HTTP/],
  ['interim responses that never end', CHAT, () => endless('', 'HTTP/1.1 103 Early Hints\r\n\r\n'), /not HTTP/],
  ['an error that never ends', CHAT, () => endless('HTTP/1.1 500 Oops\r\n\r\n', 'sorry '), /HTTP 500: sorry/],
  ['a message that never ends', CHAT, () => stream('a', 'data: '), /ran far past/],
  ['tokens that never end', CHAT, () => stream(text('a')), /ran far past/],
  ['comments that never end', CHAT, () => stream(': ping\n\n'), /ran far past/],
  ['empty messages that never end', CHAT, () => stream(event({})), /ran far past/],
  ['a message of very many tool calls', CHAT, () => stream(delta({ tool_calls: calls(400_000) })), /over 1000 tool calls/],
  ['deep arguments of a tool call', CHAT, () => stream(delta({ tool_calls: [{ function: { arguments: 'A' } }] }).replace('"A"', `${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`)), /deeper than 64/],
])('%s is given up, with its cause', async (_, path, handler, message) => {
  const { url } = await scriptedServer({ [path]: handler() });
  const { exitCode, all } = await run('--runtime', 'openai', '--url', url);
  expect(all).toMatch(message);
  expect([1, 2, 3]).toContain(exitCode);
});

test("a hub's list of files that never ends is given up", async () => {
  const { url } = await scriptedServer({ '/api/models/org/model/revision/main': stream('{},', '[') });
  const variables = { HF_ENDPOINT: url, AIGLAB_CACHE: scratchFolder(), no_proxy: '127.0.0.1' };
  const { exitCode, all } = await capped(['model', 'pull', 'org/model'], scratchFolder(), variables);
  expect([exitCode, all]).toEqual([3, expect.stringContaining('more than 32 MiB')]);
});

const RECORD = 'X_RESULT decode_tokens=1 decode_ms=1';
const printing = (unit, mib = 60) => `yes '${unit}' | tr -d '\\n' | head -c ${mib * MIB}`;

// biome-ignore format: one case to a line
test.concurrent.each([
  ['never stops writing', 'yes', /wrote more than 64 MiB/],
  ['never stops writing to stderr', 'yes >&2', /wrote more than 64 MiB/],
  ['writes on into a closed pipe', "trap '' PIPE; yes; sleep 50", /wrote more than 64 MiB/],
  ['fails after very many lines', `yes '' | head -c ${60 * MIB}; echo oh; exit 4`, /exited with 4: +oh/],
  ['writes one long word', printing('a_'), /printed no/],
  ['writes very many objects', printing('{}'), /over 500000 JSON objects/],
  ['writes very many records', printing('X_RESULT a=1 '), /over 100000 records/],
  ['writes a record of very many fields', `printf X_RESULT; ${printing(' a=1')}`, /printed no/],
  ['writes very many ids', `printf '${RECORD} GEN_IDS:'; ${printing(' 1')}`, /over 2000000 token ids/],
])('a command that %s fails its request', async (_, script, message) => {
  const { exitCode, all } = await run('--runtime', 'command', '--', 'sh', '-c', script, '{prompt}');
  expect(all).toMatch(message);
  expect(exitCode).toBe(1);
});
