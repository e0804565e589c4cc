import { createContext, Script } from 'node:vm';

const TIME_LIMIT_MS = 2000;
const context = createContext();
const callWork = new Script('work()');

/** For users' regular expressions and templates: one can run for years, and only a script's timeout can stop it. */
export function withinTimeLimit<T>(work: () => T, timeout: number = TIME_LIMIT_MS): T {
  context.work = work;
  return callWork.runInContext(context, { timeout });
}
