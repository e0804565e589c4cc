import { createContext, Script } from 'node:vm';
import { LabError } from '../format/errors.ts';

const BASE_MS = 10_000;
const MS_PER_MIB = 1000;
const context = createContext();
const callWork = new Script('work()');

/**
 * Runs a check on `bytes` of a stranger's making. Their time grows with an honest file's size, but a file can be
 * built to make it grow with the square, and only a script's timeout can stop synchronous code.
 */
export function bounded<T>(path: string, bytes: number, work: () => T): T {
  const timeout = Math.round(BASE_MS + (MS_PER_MIB * bytes) / 2 ** 20);
  context.work = work;
  try {
    return callWork.runInContext(context, { timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new LabError(
      'unreadable_input',
      `${path} was given up after ${Math.round(timeout / 1000)} s, far longer than a file of its size needs.`,
      'Do not trust it. If this machine was very busy, try again.',
    );
  } finally {
    context.work = undefined;
  }
}
