import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import { verify } from '../../../lab/review/review.ts';
import { aiglab } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import {
  answering,
  CHAT,
  deadAddress,
  ending,
  event,
  HELLO,
  inTurn,
  measure,
  scriptedServer,
  streaming,
  text,
  textUnder,
  workloadFile,
} from '../../support/scripted-server.ts';

const KEY = 'sk-test-5f1c9e77';

afterEach(() => vi.unstubAllEnvs());

function endless(piece: string) {
  return (_, response) => {
    const more = () => response.destroyed || response.write(piece, () => setImmediate(more));
    more();
  };
}

test.each([
  ['429', answering(429, 'slow down', { 'retry-after': '0' }), 'rate_limited'],
  ['500', answering(500, { error: 'oops' }), 'server_error'],
  ['400', answering(400, { error: { message: 'bad field' } }), 'request_refused'],
  ['a web page', answering(200, '<html>Sign in</html>'), 'stream_error'],
  ['silence', () => {}, 'timeout'],
  ['a stall', streaming([text('a')], { ends: false }), 'stalled'],
  ['endless tokens', endless(text('a').repeat(50)), 'oversized_stream'],
  ['an endless line', endless('x'.repeat(2 ** 20)), 'oversized_stream'],
  ['a reset before the headers', (_, response) => response.destroy(), 'connection_failed'],
  ['a reset in the stream', (_, response) => response.write(text('a'), () => response.destroy()), 'stream_cut'],
])('%s fails one request, which is not retried, and the run goes on', async (_, fault, category) => {
  const server = await scriptedServer({ [CHAT]: inTurn(fault, HELLO) });
  const timeout = ['timeout', 'stalled'].includes(category) ? 1 : 60;
  const { requests, status } = await measure({ url: server.url, warmups: 1, timeout });
  expect(requests.map(({ failure }) => failure)).toEqual([category, null]);
  expect([server.sentTo(CHAT).length, status]).toEqual([2, 'requests_failed']);
});

test('a prompt that the server refuses as too long fails the context check', async () => {
  const { url } = await scriptedServer({
    [CHAT]: answering(400, { message: "This model's maximum context length is 8 tokens." }),
  });
  const { requests, checks } = await measure({ url });
  expect([requests[0].failure, checks.effective_context]).toEqual(['prompt_too_long', 'context_too_small']);
});

test.each([
  [401, 'access_denied', 'HTTP 401: no'],
  [404, 'model_not_found', 'HTTP 404: no The server has: scripted.'],
])('%i in the middle ends the run, which is sealed all the same', async (code, category, words) => {
  const { url } = await scriptedServer({ [CHAT]: inTurn(HELLO, answering(code, 'no')) });
  const run = await measure({ url, repetitions: 5 });
  expect([run.status, ...run.requests.map(({ failure }) => failure)]).toEqual(['runtime_lost', null, category]);
  expect(textUnder(run.runFolder)).toContain(words);
});

test('a server that goes away ends the run, and its extract verifies', async () => {
  const server = await scriptedServer({
    [CHAT]: inTurn(HELLO, (_, response) => response.write(text('a'), server.close)),
  });
  const run = await measure({ url: server.url, repetitions: 9 });
  expect([run.status, ...run.requests.map(({ failure }) => failure)]).toEqual([
    'runtime_lost',
    null,
    'stream_cut',
    'runtime_gone',
  ]);
  expect((await verify([run.folder])).ok).toBe(true);
});

test.each(['openai', 'ollama', 'llama-server'])(
  '%s: nobody there is exit 3, and a refused key exit 2',
  async (runtime) => {
    await expect(measure({ runtime, model: 'm', url: await deadAddress() })).rejects.toMatchObject({ exitCode: 3 });
    const refusal = answering(401, 'no');
    const { url } = await scriptedServer({ '/v1/models': refusal, '/api/version': refusal });
    await expect(measure({ runtime, model: 'm', url })).rejects.toMatchObject({
      exitCode: 2,
      remedy: expect.stringContaining('OPENAI_API_KEY'),
    });
  },
);

test('an unknown model is refused with the ones that exist', async () => {
  const server = await scriptedServer({ '/v1/models': { data: [{ id: 'one' }, { id: 'two' }] } });
  await expect(measure({ url: server.url, model: 'three' })).rejects.toMatchObject({
    code: 'model_not_found',
    remedy: expect.stringContaining('one, two'),
  });
  expect(server.sentTo(CHAT)).toEqual([]);
});

test('a redirect is not followed, at the opening or later', async () => {
  vi.stubEnv('OPENAI_API_KEY', KEY);
  const other = await scriptedServer();
  const redirect = answering(307, '', { location: other.url + CHAT });
  const [early, late] = [await scriptedServer({ '/v1/models': redirect }), await scriptedServer({ [CHAT]: redirect })];
  await expect(measure({ url: early.url })).rejects.toThrow('redirects');
  expect((await measure({ url: late.url })).requests[0].failure).toBe('request_refused');
  expect(other.requests).toEqual([]);
});

test('a key that the server repeats reaches no file, and its words no public one', async () => {
  vi.stubEnv('OPENAI_API_KEY', KEY);
  const server = await scriptedServer({
    [CHAT]: inTurn(
      answering(500, { error: `${'x'.repeat(490)}${KEY} SERVER-WORDS` }),
      streaming([event({ error: { message: `SERVER-WORDS ${KEY}` } })]),
      streaming([text(`SERVER-WORDS ${KEY.slice(0, 5)}`), text(KEY.slice(5)), ending(2)]),
    ),
  });
  const run = await measure({ url: server.url, repetitions: 3, extra_body: { api_key: 'other-secret-1' } });
  expect(server.sentTo(CHAT)[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(textUnder(run.runFolder)).toContain('SERVER-WORDS [redacted]');
  expect(textUnder(run.out)).not.toMatch(/sk-test|other-secret/);
  expect(textUnder(run.folder)).not.toContain('SERVER-WORDS');
});

test('credentials in the address are sent, and written nowhere', async () => {
  const echo = ({ url, headers }, response) => response.writeHead(500).end(`${url} ${headers.authorization} p@ssword1`);
  const server = await scriptedServer({ [CHAT]: echo });
  const run = await measure({ url: `http://me:p%40ssword1@127.0.0.1:${server.port}/v1?code=query-secret` });
  const basic = Buffer.from('me:p@ssword1').toString('base64');
  expect(server.sentTo(CHAT)[0]).toMatchObject({
    url: `${CHAT}?code=query-secret`,
    headers: { authorization: `Basic ${basic}` },
  });
  expect(textUnder(run.out)).not.toMatch(new RegExp(`ssword1|query-secret|${basic}`));
});

test('over HTTPS, the command refuses an unknown certificate, and shows failures beside the rate', async () => {
  const folder = scratchFolder();
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await execa('openssl', [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-keyout',
    key,
    '-out',
    cert,
    '-days',
    '1',
    ...subject,
  ]);
  const failing = answering(500, 'oops');
  const server = await scriptedServer(
    { [CHAT]: inTurn(failing, failing, HELLO) },
    { key: readFileSync(key), cert: readFileSync(cert) },
  );
  await expect(measure({ url: server.url })).rejects.toMatchObject({
    exitCode: 3,
    remedy: expect.stringContaining('NODE_EXTRA_CA_CERTS'),
  });
  expect(server.requests).toEqual([]);

  const flags = ['--runtime', 'openai', '--url', server.url, '--warmups', '0', '--repetitions', '3', '--out', folder];
  const { exitCode, stdout } = await aiglab(['run', workloadFile(), ...flags], { env: { NODE_EXTRA_CA_CERTS: cert } });
  expect(stdout).toMatch(/Whole request .* tokens\/s .*2 of 3 requests failed/);
  expect(exitCode).toBe(1);
});
