import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { verify } from '../../../lab/library/index.ts';
import { signingKey } from '../../../lab/seal/signing-key.ts';
import { addResult, built, newKey, ORIGINAL, textOf } from '../../site/support.ts';
import { variantOf } from '../../site/variants.js';
import { aiglab } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { bareFile } from '../../verify/support.ts';

const manifestOf = (folder) => readFileSync(join(folder, 'SHA256SUMS'));
const checked = (page) => textOf(page.querySelector('.trust'));

test.each(['ed25519', 'ecdsa'])(
  'a key of %s has the fingerprint that ssh-keygen gives, if it signed this seal',
  async (type) => {
    const [key, folder] = [await newKey(type), await addResult(scratchFolder(), 'a')];
    expect(await signingKey(folder, manifestOf(folder))).toBeUndefined();
    await key.sign(folder);
    expect(await signingKey(folder, manifestOf(folder))).toBe(key.fingerprint);
    expect(await signingKey(folder, Buffer.from('another seal'))).toBeNull();

    const other = await addResult(scratchFolder(), 'b');
    await key.sign(other, 'git');
    expect(await signingKey(other, manifestOf(other))).toBeNull();
  },
);

test('only an agreeing run under another key reproduces a result', async () => {
  const [folder, first, second] = [scratchFolder(), await newKey(), await newKey()];
  const reruns = { agrees: [second, 1.05], differs: [second, 1.3], own: [first, 1], unsigned: [undefined, 1] };
  for (const [model, [key, speed]] of Object.entries(reruns)) {
    await first.sign(await addResult(folder, model, { model }));
    const rerun = await addResult(folder, `${model}-again`, { model, speed, labels: { reproduces: model } });
    await key?.sign(rerun);
  }
  const keys = bareFile(`first ${first.line}\n`, 'keys');
  const { pageOf, out, results } = await built([folder], { keys });
  expect(results).toBe(8);
  expect(checked(pageOf('agrees'))).toMatch(
    /Signed by first.*Independently reproduced.*signed by key \S+: decode \+5\.\d%/,
  );
  expect(checked(pageOf('agrees-again'))).toContain(`no name for the key ${second.fingerprint}`);
  expect(checked(pageOf('differs'))).toMatch(/Not independently.*does not agree/);
  expect(checked(pageOf('own'))).toMatch(/Not independently.*the same key signed both/);
  expect(checked(pageOf('unsigned'))).toMatch(/Not independently.*only two signatures/);

  const download = join(out, 'results', pageOf('agrees').querySelector('[download]').getAttribute('href'));
  expect((await verify([download], { signers: keys })).results).toMatchObject([{ signer: { status: 'passed' } }]);
  expect((await built([folder], { signers: keys })).rejected).toHaveLength(3);
});

test("another result's signature names nobody", async () => {
  const [folder, key] = [scratchFolder(), await newKey()];
  const [signed, forged] = [await addResult(scratchFolder(), 'a'), await addResult(folder, 'b')];
  await key.sign(signed);
  writeFileSync(join(forged, 'SHA256SUMS.sig'), readFileSync(join(signed, 'SHA256SUMS.sig')));
  expect(checked((await built([folder])).pageOf('b'))).toContain(
    'Not signedIt came with a signature that does not fit',
  );
});

test('several threads give the site that one thread gives, with a copy found across them', async () => {
  const folder = scratchFolder();
  for (let at = 0; at < 200; at++) await addResult(folder, `run-${at}`, { machine: `Chip ${at % 7}`, day: at });
  await addResult(folder, 'z-copy', {}, (own) => Object.assign(own, { trials: variantOf(ORIGINAL, 'run-0').trials }));
  const policy = bareFile({ allow_copies: false }, 'policy.yaml');
  const [alone, shared] = [scratchFolder(), scratchFolder()];
  // An audit keeps to one thread, and these results have no tokens to audit.
  await aiglab(['site', folder, '--out', alone, '--policy', policy, '--audit']);
  const { stdout, exitCode } = await aiglab(['site', folder, '--out', shared, '--policy', policy, '--json']);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    1,
    { ranked: 200, rejected: [{ path: join(folder, 'z-copy') }] },
  ]);
  expect((await execa('diff', ['-r', alone, shared], { reject: false })).exitCode).toBe(0);
});
