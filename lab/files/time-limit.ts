import { createContext, Script } from 'node:vm';

const TIME_LIMIT_MS = 2000;
const context = createContext();
const callWork = new Script('work()');

/** For users' regular expressions: one can backtrack for years, and only a script's timeout can stop it. */
export function withinTimeLimit<T>(work: () => T): T {
  context.work = work;
  return callWork.runInContext(context, { timeout: TIME_LIMIT_MS });
}
