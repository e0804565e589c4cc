import { parentPort, workerData } from 'node:worker_threads';
import { LabError } from '../../base/errors.ts';
import { type Batch, type BatchResult, readBatch } from './batch.ts';

/** An error loses its class and its own fields between threads. */
export type Reply = BatchResult | { failure: Pick<LabError, 'code' | 'message' | 'remedy'> };

const stop = new AbortController();

parentPort?.on('message', async (batch: Batch | 'stop') => {
  if (batch === 'stop') return stop.abort(new LabError('bad_usage', 'The build was stopped.', ''));
  const reply = await readBatch(batch, { ...workerData, signal: stop.signal }).catch((error): Reply => {
    if (!(error instanceof LabError)) throw error;
    return { failure: { code: error.code, message: error.message, remedy: error.remedy } };
  });
  parentPort?.postMessage(reply);
});
