/** Cuts a stream's text, which may be split anywhere, into its messages. */
export interface Framing {
  push(text: string): void;
  end(): void;
}

export type OnMessage = (data: string, isError: boolean) => void;

/** Lines end in CR, LF or both. */
export function lines(onLine: (line: string) => void): Framing {
  let rest = '';
  let endedInCr = false;
  return {
    push(text) {
      if (text === '') return;
      const [first = '', ...others] = (endedInCr && text[0] === '\n' ? text.slice(1) : text).split(/\r\n?|\n/);
      endedInCr = text.endsWith('\r');
      rest += first;
      for (const next of others) {
        onLine(rest);
        rest = next;
      }
    },
    end() {
      if (rest !== '') onLine(rest);
    },
  };
}

export function jsonLines(onMessage: OnMessage): Framing {
  return lines((line) => line.trim() !== '' && onMessage(line, false));
}

/** Server-sent events. Beyond the standard, a last event needs no blank line, and llama.cpp's `error:` field counts. */
export function serverSentEvents(onMessage: OnMessage): Framing {
  let data: string[] = [];
  let isError = false;
  function dispatch(): void {
    const text = data.join('\n');
    if (isError || text.trim() !== '') onMessage(text, isError);
    data = [];
    isError = false;
  }
  const framing = lines((line) => {
    if (line === '') return dispatch();
    const colon = line.includes(':') ? line.indexOf(':') : line.length;
    const field = line.slice(0, colon);
    const value = line.slice(colon + (line[colon + 1] === ' ' ? 2 : 1));
    if (field === 'data' || field === 'error') data.push(value);
    if (field === 'error' || (field === 'event' && value === 'error')) isError = true;
  });
  return {
    push: framing.push,
    end() {
      framing.end();
      dispatch();
    },
  };
}
