import { createHash } from 'node:crypto';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { readText } from '../files/text.ts';

/** Every key is listed under this name, so that one call of ssh-keygen tries them all. */
export const ANY_SIGNER = 'signer';

export interface Signers {
  file: string;
  /** In the allowed-signers form, with each key's options. */
  allowed: string;
  /** What the file calls each key, by fingerprint. */
  names: Map<string, string>;
}

const KEY_LINE =
  /^(?:(?<principals>"[^"]*"|\S+)\s+(?=\S)(?<options>.*?\s)??)??(?<type>(?:sk|ssh|ecdsa)-\S+)\s+(?<blob>AAAA[\w+/]+=*)(?:\s+(?<comment>.*))?$/;

/** Reads OpenSSH's allowed-signers form, or public keys one to a line, as in a `.pub` file. */
export function parseSigners(text: string, file: string, { mayBeEmpty = false } = {}): Signers {
  const refuse = (message: string): LabError =>
    new LabError('unreadable_input', message, 'List public keys one to a line, each with or without a name before it.');
  const names = new Map<string, string>();
  const allowed = text.split('\n').flatMap((written, at) => {
    const line = written.trim();
    if (line === '' || line.startsWith('#')) return [];
    if (line.includes('PRIVATE KEY')) throw refuse(`${file} is a private key. Name its .pub file.`);
    const { principals, options = '', type, blob, comment } = KEY_LINE.exec(line)?.groups ?? {};
    if (!blob) throw refuse(`${file}:${at + 1}: this is not an SSH public key.`);
    // A certificate is only good for the principals that its authority's line names.
    if (/\bcert-authority\b/i.test(options)) return line;
    const fingerprint = createHash('sha256').update(blob, 'base64').digest('base64').replace(/=+$/, '');
    names.set(`SHA256:${fingerprint}`, principals ?? comment ?? `line ${at + 1} of ${file}`);
    return `${ANY_SIGNER} ${options}${type} ${blob}`;
  });
  if (allowed.length === 0 && !mayBeEmpty) throw refuse(`${file} holds no key.`);
  return { file, allowed: `${allowed.join('\n')}\n`, names };
}

export async function readSigners(file: string, options?: { mayBeEmpty: boolean }): Promise<Signers> {
  return parseSigners(await readText(file, LIMITS.signersMib), file, options);
}
