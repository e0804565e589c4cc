// The audit that a policy asks for. Whoever applies the policy makes it: nothing in a result can claim one.

import { readFile, writeFile } from 'node:fs/promises';
import type { Observed } from '../base/progress.ts';
import { createAtomically } from '../files/atomic.ts';
import { formatJson } from '../files/json.ts';
import { cachePath } from '../files/locations.ts';
import { sha256 } from '../files/sha256.ts';
import { describeHarness } from '../host/harness.ts';
import { realSystem } from '../host/system.ts';
import { Missing, type Original } from '../reproduce/original.ts';
import type { Verified } from '../verify/answers.ts';
import { auditRecording, unscored } from './audit.ts';
import { recordingOfExtract } from './recording.ts';
import type { Audit } from './result.ts';

let harness: ReturnType<typeof describeHarness> | undefined;

/** Another build of the lab may judge otherwise, so it does not find what this one remembered. */
async function memoPath(sealDigest: string): Promise<string> {
  harness ??= describeHarness(realSystem);
  const { version, git_commit: commit } = await harness;
  return cachePath('audits', `${sha256(JSON.stringify([sealDigest, version, commit.value]))}.json`);
}

async function remembered(path: string): Promise<Audit | undefined> {
  try {
    return JSON.parse(await readFile(path, 'utf8'));
  } catch {
    return undefined;
  }
}

/** Audits an extract that has verified. One that was scored is remembered in this user's cache, under its seal. */
export async function auditVerified(
  verified: Original & Pick<Verified, 'sealDigest'>,
  { fetch = false, signal, onProgress }: Observed & { fetch?: boolean } = {},
): Promise<Audit> {
  const { sealDigest, detail } = verified;
  const memo = sealDigest && detail?.record.transcripts ? await memoPath(sealDigest) : undefined;
  const earlier = memo && (await remembered(memo));
  if (earlier) return earlier;
  const audit = await auditRecording(verified, await recordingOfExtract(verified), { fetch, signal, onProgress });
  if (audit instanceof Missing) return unscored(verified, 'no_weights', audit.what);
  if (memo && audit.evidence) await createAtomically(memo, (path) => writeFile(path, formatJson(audit)));
  return audit;
}
