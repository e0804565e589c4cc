import { setTimeout } from 'node:timers/promises';
import { untilAborted } from '../../base/abort.ts';
import { messageOf } from '../../base/errors.ts';
import { RequestFailure, type Runtime } from '../runtime.ts';
import type { PluginEvent, PluginSession } from './contract.ts';
import { eventOf } from './events.ts';

const GRACE_MS = 2000;
/** A stream that never waits lets no timer run, so the timeout alone would not end an endless one. */
const MOST_EVENTS = { base: 10_000, perToken: 16 };

/** Asks the stream to end, and says whether it did so in time, with or without an error. */
async function ends(events: AsyncIterator<PluginEvent> | undefined): Promise<boolean> {
  const waiting = new AbortController();
  const ended = Promise.allSettled([(async () => events?.return?.())()]).then(() => true);
  return Promise.race([ended, setTimeout(GRACE_MS, false, waiting)]).finally(() => waiting.abort());
}

/** A plug-in's stream on the lab's clock. A timeout or Ctrl-C ends a request whether or not the plug-in listens. */
export function generatorOf(session: PluginSession, isGone: () => boolean): Runtime['generate'] {
  let isStuck = false;
  return async function* ({ promptTokens, tokenIds, opening, filler, ...request }, signal) {
    if (isStuck) {
      const message = 'The plug-in went on with a request that was aborted, which would slow every later one.';
      throw new RequestFailure('runtime_gone', message, { isFatal: true });
    }
    let events: AsyncIterator<PluginEvent> | undefined;
    try {
      events = session.generate(request, signal)[Symbol.asyncIterator]();
      for (let left = MOST_EVENTS.base + MOST_EVENTS.perToken * request.maxOutputTokens; left > 0; left--) {
        const next = await untilAborted(events.next(), signal);
        if (next.done) return;
        const event = eventOf(next.value, performance.now());
        // An empty chunk, such as a stream's opening, would pass for the first token.
        if (event.type === 'done' || event.text !== '') yield event;
      }
      throw new RequestFailure('oversized_stream', 'The plug-in went on far past maxOutputTokens.');
    } catch (error) {
      if (!(await ends(events))) isStuck = true;
      signal.throwIfAborted();
      if (error instanceof RequestFailure) throw error;
      const isFatal = isGone();
      throw new RequestFailure(isFatal ? 'runtime_gone' : 'server_error', messageOf(error), { isFatal });
    }
  };
}
