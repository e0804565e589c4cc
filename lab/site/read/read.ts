// Finds the results, and shares them out among the cores. What comes back is in the order in which `verify` lists it.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { discover, type Found, nothingAt } from '../../verify/discover.ts';
import { identityOf } from '../../verify/open.ts';
import type { LeftOut, Result } from '../result.ts';
import { type BatchOptions, leftOutOf, privateRun } from './batch.ts';
import { type Reader, readerInThread, readerInWorker } from './readers.ts';

export interface ReadOptions extends BatchOptions {
  downloads: string;
  staging: string;
  allowEmpty?: boolean;
  /** What an earlier build wrote. Its downloads would otherwise bring back results that were removed. */
  isOutput(path: string): boolean;
}

const RESULTS_PER_BATCH = 24;
/** Starting a worker takes as long as reading so many results. */
const RESULTS_PER_WORKER = 100;
const MOST_WORKERS = 8;
/** A guess at what an archive or an experiment holds. It only sizes batches. */
const RESULTS_PER_BUNDLE = 6;

const weightOf = ({ kind }: Found): number => (kind === 'archive' || kind === 'experiment' ? RESULTS_PER_BUNDLE : 1);

function batchesOf(found: readonly Found[]): Found[][] {
  const batches: Found[][] = [];
  let room = 0;
  for (const own of found) {
    if (room <= 0) room = batches.push([]) && RESULTS_PER_BATCH;
    batches.at(-1)?.push(own);
    room -= weightOf(own);
  }
  return batches;
}

export async function readResults(paths: readonly string[], options: ReadOptions): Promise<(Result | LeftOut)[]> {
  const { policy, signers, audit, auditor, signal, onProgress } = options;
  const searches = paths.map((path) => ({ path, met: discover(path).filter((own) => !options.isOutput(own.path)) }));
  const all = searches.flatMap(({ met }) => met.flatMap((own) => ('kind' in own ? own : [])));
  const results = all.reduce((sum, own) => sum + weightOf(own), 0);
  const workers = Math.min(availableParallelism(), MOST_WORKERS, Math.floor(results / RESULTS_PER_WORKER));
  // An audit takes every core by itself.
  const readers =
    workers > 1 && !audit
      ? Array.from({ length: workers }, () => readerInWorker(options))
      : [readerInThread({ policy, signers, audit, auditor, signal, onProgress })];
  const seen = new Set<string>();
  let [done, staged] = [0, 0];

  async function readAll(found: readonly Found[]): Promise<(Result | LeftOut)[]> {
    const fresh = found.filter(({ path }) => seen.size < seen.add(identityOf(path)).size);
    done += found.length - fresh.length;
    const waiting = batchesOf(fresh.filter(({ kind }) => kind !== 'run'));
    const read: (Result | LeftOut)[][] = [];
    let next = 0;
    async function drain(reader: Reader): Promise<void> {
      for (let batch = waiting[next]; batch; batch = waiting[next]) {
        const [at, staging] = [next++, join(options.staging, String(staged++))];
        signal?.throwIfAborted();
        const reply = await reader.read({ found: batch, downloads: options.downloads, staging });
        read[at] = reply.read;
        for (const identity of reply.seen) seen.add(identity);
        done += batch.length;
        if (workers > 0) onProgress?.({ step: 'Verifying', done, total: all.length });
      }
    }
    const stopOthers = (error: unknown): never => {
      next = waiting.length;
      throw error;
    };
    // Every reader must have stopped writing before a failure has the staging folder removed.
    const outcomes = await Promise.allSettled(readers.map((reader) => drain(reader).catch(stopOthers)));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    return [...read.flat(), ...fresh.filter(({ kind }) => kind === 'run').map(({ path }) => privateRun(path))];
  }

  try {
    const read: (Result | LeftOut)[][] = [];
    for (const { path, met } of searches) {
      const found = met.flatMap((own) => ('kind' in own ? own : []));
      const wasSeen = found.some((own) => seen.has(identityOf(own.path)));
      const own = [
        ...met.flatMap((unopened) => ('error' in unopened && leftOutOf(unopened)) || []),
        // Experiments go first and alone, since they bring runs that the search has found too.
        ...(await readAll(found.filter(({ kind }) => kind === 'experiment'))),
        ...(await readAll(found.filter(({ kind }) => kind !== 'experiment'))),
      ];
      read.push(own.length > 0 || wasSeen || options.allowEmpty ? own : [leftOutOf(nothingAt(path)) as LeftOut]);
    }
    return read.flat();
  } finally {
    await Promise.all(readers.map((reader) => reader.close()));
  }
}
