import { LIMITS } from '../base/limits.ts';
import { findExcess } from './json-scan.ts';

/** Reads a whole HTTP body within the size limits. The caller adds the server's name to an error's text. */
export async function readHttpBody(body: AsyncIterable<Buffer>): Promise<string> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of body) {
    parts.push(part);
    size += part.length;
    if (size > LIMITS.httpBodyMib * 2 ** 20) throw new Error(`its answer has more than ${LIMITS.httpBodyMib} MiB`);
  }
  const text = Buffer.concat(parts).toString();
  const excess = /^\s*[{[]/.test(text) && findExcess(text);
  if (excess) throw new Error(`its answer is not read, since ${excess.problem}`);
  return text;
}
