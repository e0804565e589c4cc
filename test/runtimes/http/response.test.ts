import { once } from 'node:events';
import { request } from 'node:http';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ResponseParser } from '../../../lab/runtimes/http/response.ts';

function parse(pieces: string[]) {
  const parser = new ResponseParser();
  const body = pieces.map((piece) => parser.push(piece)).join('');
  const endedItself = parser.isComplete;
  parser.end();
  return { status: parser.status, body, isComplete: parser.isComplete, endedItself };
}

async function byNode(bytes: string) {
  const socket = Object.assign(new PassThrough(), { write: () => true });
  const answered = once(request({ createConnection: () => socket }).end(), 'response');
  for (const piece of [Buffer.from(bytes, 'latin1'), null]) socket.push(piece);
  const [response] = await answered;
  return { status: response.statusCode, body: (await buffer(response)).toString('latin1') };
}

const FRAMINGS = {
  chunked: (parts: string[]) =>
    `Transfer-Encoding: chunked\r\n\r\n${parts.map((part, at) => `${part.length.toString(16)}${at % 2 ? ';a=b' : ''}\r\n${part}\r\n`).join('')}0\r\nX-Trailer: 1\r\n\r\n`,
  counted: (parts: string[]) => `content-length: ${parts.join('').length}\r\n\r\n${parts.join('')}`,
  closed: (parts: string[]) => `X-Content-Length: 1\r\n\r\n${parts.join('')}`,
};

test('a response reads as node:http reads it, wherever it is cut', async () => {
  const parts = fc.array(
    fc.string({ unit: fc.constantFrom('a', '0', '\r', '\n', '\xff'), minLength: 1, maxLength: 40 }),
  );
  const interim = fc.constantFrom('', 'HTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\n');
  await fc.assert(
    fc.asyncProperty(
      parts,
      fc.constantFrom(...Object.keys(FRAMINGS)),
      interim,
      fc.array(fc.nat(300)),
      async (body, framing, before, cuts) => {
        const bytes = `${before}HTTP/1.1 429 Slow Down\r\n${FRAMINGS[framing](body)}`;
        const pieces = [0, ...cuts.toSorted((a, b) => a - b)].map((from, at, all) => bytes.slice(from, all[at + 1]));
        expect(parse(pieces)).toEqual({
          ...(await byNode(bytes)),
          isComplete: true,
          endedItself: framing !== 'closed',
        });
      },
    ),
  );
});

test.each(['Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n', 'Content-Length: 3\r\n\r\nab'])(
  '%j is cut short',
  (rest) => {
    expect(parse([`HTTP/1.1 200 OK\r\n${rest}`])).toMatchObject({ body: 'ab', isComplete: false });
  },
);

test.each([
  ['another protocol', 'SSH-2.0\r\n\r\n'],
  ['an endless head', `HTTP/1.1 200 OK\r\n${'a'.repeat(2 ** 17)}`],
  ['a chunk without a size', 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n-1\r\n'],
])('%s is refused', (_, bytes) => {
  expect(() => parse([bytes])).toThrow(/not HTTP|no size/);
});
