import { realpathSync } from 'node:fs';
import { isInside } from '../seal/folders.ts';
import { MANIFEST_FILE } from '../seal/manifest.ts';
import { readSigners } from '../seal/signers.ts';
import { answer } from './answer.ts';
import type { Trust } from './opened.ts';

/** With trusted keys, whatever none of them signed fails. */
export async function trustSigners(file: string): Promise<Trust['signer']> {
  const signers = await readSigners(file);
  return async (sealed) => {
    if (!sealed) return answer([`it is unsigned: no ${MANIFEST_FILE} covers it`], '');
    const { folder, seal } = sealed;
    if (isInside(realpathSync(file), realpathSync(folder))) {
      return answer([`${file} came with the bundle, and a bundle cannot vouch for itself`], '');
    }
    const { checkSignature } = await import('../seal/signature.ts');
    const check = await checkSignature(folder, seal.bytes, signers);
    if ('problem' in check) return answer([check.problem], '');
    return answer([], `${MANIFEST_FILE} is signed by ${check.signer} (${check.fingerprint})`);
  };
}
