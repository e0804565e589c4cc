import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { LabError } from '../../base/errors.ts';
import type { VerifyOptions } from '../../review/options.ts';
import { type Batch, type BatchOptions, type BatchResult, readBatch } from './batch.ts';
import type { Reply } from './worker.ts';

/** Reads one batch at a time. */
export interface Reader {
  read(batch: Batch): Promise<BatchResult>;
  close(): Promise<unknown>;
}

/** A result's objects are garbage a moment later. In V8's smaller default, many would first be copied twice. */
const YOUNG_GENERATION_MB = 96;

export function readerInThread(options: BatchOptions): Reader {
  return { read: (batch) => readBatch(batch, options), close: async () => {} };
}

export function readerInWorker({ policy, signers, signal }: VerifyOptions): Reader {
  const worker = new Worker(new URL('./worker.js', import.meta.url), {
    workerData: { policy, signers },
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });
  // A worker that is asked to stop removes what it unpacked. One that is terminated would not.
  const stop = (): void => worker.postMessage('stop');
  signal?.addEventListener('abort', stop);
  return {
    async read(batch) {
      worker.postMessage(batch);
      const [reply] = (await once(worker, 'message')) as [Reply];
      if ('failure' in reply) throw new LabError(reply.failure.code, reply.failure.message, reply.failure.remedy);
      return reply;
    },
    close() {
      signal?.removeEventListener('abort', stop);
      return worker.terminate();
    },
  };
}
