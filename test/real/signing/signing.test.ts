import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { signFolders } from '../../../lab/publish/sign.ts';
import { verify } from '../../../lab/review/review.ts';
import { aiglab, CLI } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { bareFile, complaints, copyOf, editJson, experimented, forge, measured } from '../../verify/support.ts';

async function newKey(type = 'ed25519') {
  const path = join(scratchFolder(), 'key');
  await execa('ssh-keygen', ['-q', '-t', type, '-N', '', '-C', `${type} key`, '-f', path]);
  const fingerprint = (await execa('ssh-keygen', ['-lf', path])).stdout.split(' ')[1];
  return { path, pub: `${path}.pub`, line: readFileSync(`${path}.pub`, 'utf8').trim(), fingerprint };
}

const [run, mine, theirs] = await Promise.all([measured(), newKey(), newKey('ecdsa')]);

async function signed(key = mine.path) {
  const folder = copyOf(run.folder);
  await signFolders([folder], key);
  return folder;
}

const signerOf = async (path, signers) => (await verify([path], { signers })).results[0].signer;

test('stock ssh-keygen accepts our signature, and we accept its', async () => {
  const folder = copyOf(run.folder);
  const { stdout } = await aiglab(['sign', folder, '--key', mine.path, '--json']);
  expect(JSON.parse(stdout).fingerprint).toBe(mine.fingerprint);
  const allowed = bareFile(`me@example.org ${mine.line}\n`, 'allowed');
  const args = ['-Y', 'verify', '-f', allowed, '-I', 'me@example.org', '-n', 'aiglab', '-s', 'SHA256SUMS.sig'];
  const stock = await execa('ssh-keygen', args, { cwd: folder, inputFile: join(folder, 'SHA256SUMS') });
  expect(stock.stdout).toMatch(/^Good "aiglab" signature/);

  const other = copyOf(run.folder);
  await execa('ssh-keygen', ['-Y', 'sign', '-n', 'aiglab', '-f', mine.path, 'SHA256SUMS'], { cwd: other });
  expect(await signerOf(other, allowed)).toMatchObject({
    status: 'passed',
    note: `SHA256SUMS is signed by me@example.org (${mine.fingerprint})`,
  });
  expect((await signerOf(other)).status).toBe('not_checked');
});

test('keys may be listed plainly, with names and options, in any encoding', async () => {
  const rsa = await newKey('rsa');
  const folder = await signed(rsa.path);
  for (const content of [
    `${theirs.line}\n${rsa.line}`,
    `a namespaces="git" ${rsa.line}\n"b,*@example.org" namespaces="aiglab" ${rsa.line}`,
    Buffer.from(`\uFEFF# keys\r\n\r\n${rsa.line}\r\n`, 'utf16le'),
  ]) {
    expect((await signerOf(folder, bareFile(content, 'keys'))).status).toBe('passed');
  }
});

test('a certificate is good under its authority', async () => {
  const [authority, holder] = await Promise.all([newKey(), newKey()]);
  await execa('ssh-keygen', ['-s', authority.path, '-I', 'id', '-n', 'me@example.org', holder.pub]);
  const folder = await signed(`${holder.path}-cert.pub`);
  const trusting = (names) => signerOf(folder, bareFile(`${names} cert-authority ${authority.line}`, 'keys'));
  expect(await trusting('*@example.org')).toMatchObject({
    status: 'passed',
    note: expect.stringContaining('me@example.org'),
  });
  expect((await trusting('*@example.com')).status).toBe('failed');
});

test('whatever the trusted keys did not sign fails, and says why', async () => {
  const objection = (path, signers = mine.pub) => complaints(path, { signers });
  expect(await objection(run.folder)).toContain('it is unsigned');
  expect(await objection(bareFile(run.extract))).toContain('it is unsigned');
  expect(await objection(await signed(theirs.path))).toContain(
    `${theirs.fingerprint}, which ${mine.pub} does not list`,
  );
  for (const option of ['namespaces="git"', 'valid-before="20010101"']) {
    expect(await objection(await signed(), bareFile(`me ${option} ${mine.line}`, 'keys'))).toContain('does not allow');
  }

  const [resealed, forGit, garbled, converted, selfMade] = await Promise.all(Array.from({ length: 5 }, () => signed()));
  await forge(resealed, 'detail.json', ({ record }) => Object.assign(record.config, { timeout_s: 1 }));
  rmSync(join(forGit, 'SHA256SUMS.sig'));
  await execa('ssh-keygen', ['-Y', 'sign', '-n', 'git', '-f', mine.path, 'SHA256SUMS'], { cwd: forGit });
  writeFileSync(join(garbled, 'SHA256SUMS.sig'), 'Good signature');
  for (const folder of [resealed, forGit, garbled])
    expect(await objection(folder)).toContain('is not a signature of this');
  writeFileSync(
    join(converted, 'SHA256SUMS'),
    readFileSync(join(converted, 'SHA256SUMS'), 'utf8').replaceAll('\n', '\r\n'),
  );
  expect(await objection(converted)).toContain('converted to CRLF');
  writeFileSync(join(selfMade, '._keys'), mine.line);
  expect(await objection(selfMade, join(selfMade, '._keys'))).toContain('cannot vouch for itself');
  await expect(objection(selfMade, mine.path)).rejects.toThrow('is a private key');
});

test('signing again replaces the signature', async () => {
  const folder = await signed(theirs.path);
  expect((await signFolders([folder], mine.path)).signatures).toMatchObject([{ replaced: true }]);
  expect((await signerOf(folder, mine.pub)).status).toBe('passed');
});

test("an experiment's signature covers its extracts, through an archive and the one-file verifier", async () => {
  const { folder, out, experiment } = await experimented();
  await aiglab(['sign', folder, '--key', mine.path]);
  const cell = join(out, 'extracts', experiment.cells[0].run.run_id);
  expect((await signerOf(cell, mine.pub)).status).toBe('passed');
  rmSync(join(cell, 'SHA256SUMS.sig'));

  const [archive, verifier] = [join(out, 'x.tgz'), join(out, 'aiglab-verify.mjs')];
  await aiglab(['pack', folder, '--out', archive]);
  cpSync(join(CLI, '../../aiglab-verify.mjs'), verifier);
  const { stdout } = await execa(process.execPath, [verifier, archive, '--signers', mine.pub, '--json']);
  expect(JSON.parse(stdout).results.map(({ signer }) => signer.status)).toEqual(['passed', 'passed', 'passed']);
  expect((await aiglab(['verify', archive, '--signers', theirs.pub])).exitCode).toBe(1);
});

test('nothing is signed that does not verify, nor without a usable key or ssh-keygen', async () => {
  const [folder, edited] = [copyOf(run.folder), copyOf(run.folder)];
  editJson(join(edited, 'extract.json'), (own) => Object.assign(own, { notice: '' }));
  const sign = (path, key, env = {}) => aiglab(['sign', path, '--key', key], { env: { SSH_AUTH_SOCK: '', ...env } });
  const results = [
    await sign(edited, mine.path),
    await sign(folder, bareFile('not a key', 'key')),
    await sign(folder, mine.path, { PATH: scratchFolder() }),
  ];
  expect(results).toMatchObject([
    { exitCode: 1, stderr: expect.stringContaining('does not verify') },
    { exitCode: 2, stderr: expect.stringContaining('could not sign') },
    { exitCode: 3, stderr: expect.stringContaining('openssh-client') },
  ]);
  expect([folder, edited].map((own) => existsSync(join(own, 'SHA256SUMS.sig')))).toEqual([false, false]);
});
