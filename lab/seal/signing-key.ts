// Which key signed a seal, whoever holds it. Trusting that key is another question, which signature.ts answers.
import { createHash, createPublicKey, verify } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { SIGNATURE_FILE } from './manifest.ts';

const ARMOUR = /^-----BEGIN SSH SIGNATURE-----\r?\n([\w+/=\r\n]+)-----END SSH SIGNATURE-----\s*$/;
const MAGIC = Buffer.from('SSHSIG');
const VERSION = Buffer.of(0, 0, 0, 1);
const KEY_BYTES = 32;
const SIGNATURE_BYTES = 64;

/** As SSH writes strings: each after its length. */
function strings(...parts: (string | Buffer)[]): Buffer {
  return Buffer.concat(
    parts.flatMap((part) => {
      const length = Buffer.alloc(4);
      length.writeUInt32BE(Buffer.byteLength(part));
      return [length, Buffer.from(part)];
    }),
  );
}

/**
 * Checks the one form that `aiglab sign` makes with an Ed25519 key (OpenSSH's PROTOCOL.sshsig). Starting ssh-keygen takes
 * longer than verifying a whole result does, and a site has thousands.
 */
function ed25519Signer(armoured: string, message: Buffer): string | undefined {
  const blob = Buffer.from(ARMOUR.exec(armoured)?.[1] ?? '', 'base64');
  const keyAt = MAGIC.length + VERSION.length + strings(strings('ssh-ed25519', '')).length;
  const [key, signature] = [blob.subarray(keyAt, keyAt + KEY_BYTES), blob.subarray(-SIGNATURE_BYTES)];
  const [publicKey, scope] = [strings('ssh-ed25519', key), strings('aiglab', '', 'sha512')];
  const expected = Buffer.concat([
    MAGIC,
    VERSION,
    strings(publicKey),
    scope,
    strings(strings('ssh-ed25519', signature)),
  ]);
  if (!blob.equals(expected)) return undefined;
  const signed = Buffer.concat([MAGIC, scope, strings(createHash('sha512').update(message).digest())]);
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: key.toString('base64url') };
  if (!verify(null, signed, createPublicKey({ key: jwk, format: 'jwk' }), signature)) return undefined;
  return `SHA256:${createHash('sha256').update(publicKey).digest('base64').replace(/=+$/, '')}`;
}

/** The fingerprint of the key that signed `manifest`; null if the signature in `folder` does not fit; undefined without one. */
export async function signingKey(folder: string, manifest: Buffer): Promise<string | null | undefined> {
  const path = join(folder, SIGNATURE_FILE);
  const status = lstatSync(path, { throwIfNoEntry: false });
  if (!status) return undefined;
  if (!status.isFile() || status.size > LIMITS.signatureKib * 1024) return null;
  const known = ed25519Signer(readFileSync(path, 'latin1'), manifest);
  return known ?? (await (await import('./ssh-keygen.ts')).keyThatSigned(path, manifest)) ?? null;
}
