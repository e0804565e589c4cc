import { type Context, createContext, Script } from 'node:vm';
import { LIMITS } from '../base/limits.ts';

const callWork = new Script('work()');
/** Making a context takes longer than most checks do, so there is one for all. */
let context: Context | undefined;

/** A user's regular expression or template can run for years, and only a `vm` timeout can stop synchronous code. */
export function withinTimeLimit<T>(work: () => T, timeout: number = LIMITS.checkSeconds * 1000): T {
  context ??= createContext();
  context.work = work;
  try {
    return callWork.runInContext(context, { timeout });
  } finally {
    context.work = undefined;
  }
}
