import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { EXIT, LabError, messageOf } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import { unreadable } from '../files/text.ts';
import { checkSeal } from '../seal/check.ts';
import { faultyCollection, type Opened, type Unopened, type Verified } from './answers.ts';
import { discover, type Found, nothingAt } from './discover.ts';
import { verifyFile, verifyFolder } from './result.ts';
import { type SignerCheck, signerCheck } from './signer.ts';

interface OpenOptions extends Observed {
  signers?: string;
  /** `false` passes archives over. */
  archives?: boolean;
}

/** A private run has no figures until the lab makes them, which the verifier must not be able to do. */
type RunCheck = (folder: string, checkSigner: SignerCheck) => Promise<Verified>;

async function verifyFound(found: Found, checkSigner: SignerCheck, checkRun: RunCheck): Promise<Verified[]> {
  const { path, kind } = found;
  if (kind === 'file') return verifyFile(found, checkSigner);
  if (kind === 'run') return [await checkRun(path, checkSigner)];
  if (kind !== 'collection') return verifyFolder(found, checkSigner);
  const { problems } = await checkSeal(path);
  return problems.length === 0 ? [] : [faultyCollection(path, problems)];
}

/** Whatever a stranger's file makes the checks throw is that file's fault, and stops no other from being verified. */
export function blame(path: string, cause: unknown): Unopened {
  if (!(cause instanceof LabError)) return { path, error: unreadable(path, new Error(messageOf(cause), { cause })) };
  if (cause.exitCode === EXIT.environment) throw cause;
  return { path, error: cause };
}

export function identityOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/**
 * Finds runs, extracts, experiments, imports and archives, verifies each once, and yields one at a time. An
 * experiment is followed by the extracts that it names. Only bad options and a failing machine make it throw.
 * What `discover` found may stand in the place of a path, so that several threads can share one search.
 */
export async function* openVerified(
  paths: readonly (string | Found)[],
  options: OpenOptions,
  checkRun: RunCheck,
): AsyncGenerator<Opened> {
  const { archives = true, signal, onProgress } = options;
  const checkSigner = await signerCheck(options.signers);
  const seen = new Set<string>();
  let met = 0;

  async function* openOne(found: Found): AsyncGenerator<Opened> {
    if (found.kind === 'archive') {
      if (!archives) return;
      seen.add(identityOf(found.path));
      return yield* (await import('./archive.ts')).openArchive(found.path, openAll, signal);
    }
    for (const verified of await verifyFound(found, checkSigner, checkRun)) {
      const identity = identityOf(verified.path);
      if (seen.has(identity)) continue;
      seen.add(identity);
      yield verified;
    }
  }

  async function* openAll(list: (Found | Unopened)[]): AsyncGenerator<Opened> {
    for (const [done, found] of list.entries()) {
      // Files are read synchronously, so this is where Ctrl-C is heard.
      await setImmediate();
      signal?.throwIfAborted();
      if (list.length >= 100 && done % 20 === 0) onProgress?.({ step: 'Verifying', done, total: list.length });
      if ('error' in found) yield found;
      else if (seen.has(identityOf(found.path))) met++;
      else {
        try {
          yield* openOne(found);
        } catch (error) {
          signal?.throwIfAborted();
          yield blame(found.path, error);
        }
      }
    }
  }

  for (const path of paths) {
    if (typeof path !== 'string') {
      yield* openAll([path]);
      continue;
    }
    const before = met;
    for await (const opened of openAll(discover(path))) {
      met++;
      yield opened;
    }
    if (met === before) yield nothingAt(path);
  }
}
