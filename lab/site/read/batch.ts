// The work that each result needs by itself: verifying it, describing it, and packing its download. Any thread can do it.

import { readFileSync } from 'node:fs';
import { EXIT, explainFileError, LabError } from '../../base/errors.ts';
import { sha256 } from '../../files/sha256.ts';
import type { Auditor } from '../../review/audit-rule.ts';
import type { VerifyOptions } from '../../review/options.ts';
import { openResults } from '../../review/review.ts';
import { readSeal } from '../../seal/check.ts';
import { signingKey } from '../../seal/signing-key.ts';
import { amended, firstProblem, type Opened, QUESTIONS, type Verified } from '../../verify/answers.ts';
import type { Found } from '../../verify/discover.ts';
import { blame, identityOf } from '../../verify/open.ts';
import { describe } from '../kinds/describe.ts';
import type { LeftOut, Result } from '../result.ts';
import { type Member, membersOf, writeDownload } from './download.ts';

export interface Batch {
  found: Found[];
  /** The folder for downloads. */
  downloads: string;
  /** A folder for what is not published. */
  staging: string;
}

export interface BatchOptions extends VerifyOptions {
  /** Audits whatever has published tokens, also where no policy asks for that. */
  audit?: boolean;
  auditor?: Auditor;
}

export interface BatchResult {
  read: (Result | LeftOut)[];
  /** The real path of all that it met, the runs that an experiment brings among them. */
  seen: string[];
}

const ID_DIGITS = 16;

async function audited(opened: Opened, { audit, auditor, signal, onProgress }: BatchOptions): Promise<Opened> {
  if (!audit || !auditor || 'error' in opened || !opened.verification.ok || opened.verification.audit) return opened;
  const { extract, detail, path } = opened;
  if (!extract || !detail?.record.transcripts) return opened;
  return auditor({ ...opened, extract }, { fetch: false, signal, onProgress }).then(
    ({ verdict, reasons }) => amended(opened, { audit: { verdict, reasons } }),
    (error) => signal?.throwIfAborted() ?? blame(path, error),
  );
}

export function leftOutOf(opened: Opened): LeftOut | undefined {
  const { path } = opened;
  if ('error' in opened)
    return { path, reason: 'unreadable', message: `${opened.error.message} ${opened.error.remedy}` };
  const { verification } = opened;
  if (verification.kind === 'run') return privateRun(path);
  if (verification.audit?.verdict === 'inconsistent') {
    const reasons = verification.audit.reasons.map(({ message }) => message).join(' ');
    return { path, reason: 'failed_verification', message: `its audit is inconsistent. ${reasons}` };
  }
  if (verification.ok) return undefined;
  const isSound = QUESTIONS.every((own) => own === 'policy' || verification[own]?.status !== 'failed');
  if (!isSound) return { path, reason: 'failed_verification', message: firstProblem(verification) ?? '' };
  const message = verification.policy?.problems.map((problem) => problem.message).join('; ') ?? '';
  return { path, reason: 'refused_by_policy', message };
}

export function privateRun(path: string): LeftOut {
  return { path, reason: 'private', message: 'A private run holds prompts and answers, so only its extract is shown.' };
}

/** Where a result lies, who signed it, and what an archive of it holds. */
async function filesOf({ path, unpacked = path, sealDigest, verification }: Verified, name: string) {
  if (sealDigest === undefined) {
    const members: Member[] = [[unpacked, `extracts/${name}/${verification.kind}.json`]];
    return { digest: sha256(readFileSync(unpacked)), key: undefined, members };
  }
  const key = await signingKey(unpacked, readSeal(unpacked).bytes);
  return { digest: sealDigest.slice('sha256:'.length), key, members: membersOf(unpacked, name, !!key) };
}

/** A file that was named, and is none of ours, may be another tool's. It is shown as `aiglab import` would publish it. */
async function asImport(opened: Opened, { found, staging }: Batch, options: VerifyOptions): Promise<Opened> {
  const isUnknown = 'error' in opened || opened.verification.schema.status === 'failed';
  if (!isUnknown || !found.some(({ path, kind, isNamed }) => isNamed && kind === 'file' && path === opened.path))
    return opened;
  const { importFile } = await import('../../interop/importers/import.ts');
  const made = await importFile(opened.path, staging).catch((error) => {
    if (!(error instanceof LabError) || error.exitCode === EXIT.environment) throw error;
  });
  for await (const own of openResults(made ? [made.folder] : [], options))
    return { ...own, path: opened.path, unpacked: own.path } as Opened;
  return opened;
}

export async function readBatch(batch: Batch, options: BatchOptions): Promise<BatchResult> {
  const read: BatchResult['read'] = [];
  const seen: string[] = [];
  /** By the seal of each run that they name. An experiment comes before its runs. */
  const experiments = new Map<string | undefined, Result>();

  async function resultOf(opened: Verified): Promise<Result | LeftOut> {
    const { path, verification, sealDigest, cells = [] } = opened;
    const described = describe(opened);
    if (!described)
      return { path, reason: 'not_shown', message: `The site has no page for a ${verification.kind} result.` };
    const { digest, key, members } = await filesOf(opened, described.name);
    const own = { ...described, id: digest.slice(0, ID_DIGITS), path, verification, key };
    const parent = experiments.get(sealDigest);
    // An experiment holds the digest of each run's seal, so whoever signed the one has signed the other.
    if (parent) return { ...own, key: key || parent.key || key, download: parent.download, experiment: parent.id };

    for (const cell of cells) if (cell?.extract) members.push(...(await filesOf(cell, cell.extract.run_id)).members);
    const result = { ...own, download: writeDownload(members, batch.downloads) };
    for (const cell of cells) if (cell?.sealDigest) experiments.set(cell.sealDigest, result);
    return result;
  }

  for await (const met of openResults(batch.found, options)) {
    seen.push(identityOf(met.path));
    const opened = await audited(await asImport(met, batch, options), options);
    const blamed = (error: unknown) => leftOutOf(blame(opened.path, explainFileError(error))) as LeftOut;
    read.push(leftOutOf(opened) ?? (await resultOf(opened as Verified).catch(blamed)));
  }
  return { read, seen };
}
