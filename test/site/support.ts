import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parseHTML } from 'linkedom';
import { site } from '../../lab/library/index.ts';
import { record, trialAt } from '../support/records.ts';
import { scratchFolder } from '../support/scratch.ts';
import { published } from '../verify/support.ts';
import { variantOf } from './variants.js';

/** Decodes at 95, 100 and 105 tokens/s. */
export const ORIGINAL = record(
  [95, 100, 105].map((rate, index) => trialAt(index, rate)),
  (own) => Object.assign(own.identity.model, { synthetic: false }),
);

/** Seals a variant of the original as `folder/id`. */
export function addResult(folder: string, id: string, changes = {}, edit = (_) => {}) {
  const made = variantOf(ORIGINAL, id, changes);
  edit(made);
  return published(made, join(folder, id));
}

export const textOf = (node) => node.textContent.replace(/\s+/g, ' ').trim();

export async function built(paths: string[], options = {}) {
  const { out = join(scratchFolder(), 'site') } = options;
  const result = await site(paths, { out, ...options });
  const read = (name) => readFileSync(join(out, name), 'utf8');
  const page = (name) => parseHTML(read(name)).document;
  const namesIn = (folder) => readdirSync(join(out, folder)).map((name) => `${folder}/${name}`);
  const pageOf = (id) => page(namesIn('results').find((name) => read(name).includes(`<dt>Id</dt><dd>${id}</dd>`)));
  return { ...result, read, page, namesIn, pageOf };
}

export async function newKey(type = 'ed25519') {
  const key = join(scratchFolder(), 'key');
  await execa('ssh-keygen', ['-q', '-t', type, '-N', '', '-C', '', '-f', key]);
  const { stdout } = await execa('ssh-keygen', ['-l', '-f', key]);
  const sign = (folder, namespace = 'aiglab') =>
    execa('ssh-keygen', ['-Y', 'sign', '-n', namespace, '-f', key, join(folder, 'SHA256SUMS')]);
  return { sign, fingerprint: stdout.split(' ')[1], line: readFileSync(`${key}.pub`, 'utf8').trim() };
}
