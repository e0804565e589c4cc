// An OpenAI server whose queue is known: so many slots, first come first served, and a fixed time for each token.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';

const event = (fields) =>
  `data: ${JSON.stringify({ id: 'chatcmpl-0', object: 'chat.completion.chunk', model: 'queue', ...fields })}\n\n`;
const WORD = event({ choices: [{ index: 0, delta: { content: ' word' } }] });
const textOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join(' ') : content);
const wordsIn = ({ messages }) => messages.flatMap(({ role, content }) => [role, ...textOf(content).split(/\s+/)]);

/** Counts a word as a token, and remembers every prefix of so many words. */
function prefixCache() {
  const root = new Map();
  return (words) => {
    let [node, cached] = [root, 0];
    for (const word of words) {
      if (node.has(word)) cached++;
      else node.set(word, new Map());
      node = node.get(word);
    }
    return cached;
  };
}

/**
 * A request holds a slot for `prefillMs`, and then `tokenMs` for each further token. `prefillMs` may be a function.
 * `intercept(number, response)` may answer a request itself, and returns true if it does. With `keepsOrphans`, it
 * goes on with requests whose client has left.
 */
export async function queueServer(options = {}) {
  const {
    slots = 1,
    prefillMs = 10,
    tokenMs = 2,
    caches = false,
    intercept,
    keepsOrphans = false,
    logs = true,
  } = options;
  const [waiting, log, cachedIn] = [[], [], prefixCache()];
  let [free, received] = [slots, 0];

  /** Times follow from the last one planned, so that a late timer does not slow the service. */
  function serve(job, startedAt) {
    const { response, tokens, usage } = job;
    const firstAt = startedAt + (typeof prefillMs === 'function' ? prefillMs() : prefillMs);
    let sent = 0;
    function step() {
      const isOrphan = response.destroyed && !keepsOrphans;
      while (sent < tokens && performance.now() >= firstAt + sent * tokenMs) {
        response.write(WORD);
        sent++;
      }
      if (sent < tokens && !isOrphan) return setTimeout(step, firstAt + sent * tokenMs - performance.now());
      response.end(`${event({ choices: [{ index: 0, delta: {}, finish_reason: 'length' }], usage })}data: [DONE]\n\n`);
      const freeAt = Math.min(performance.now(), firstAt + (tokens - 1) * tokenMs);
      while (!keepsOrphans && waiting[0]?.response.destroyed) waiting.shift();
      const next = waiting.shift();
      if (next) serve(next, Math.max(freeAt, next.at));
      else free++;
    }
    setTimeout(step, firstAt - performance.now());
  }

  function accept(body, response) {
    const at = performance.now();
    if (logs) log.push({ at, body });
    if (intercept?.(received++, response)) return;
    const [words, tokens] = [wordsIn(body), body.max_tokens ?? body.max_completion_tokens];
    const details = caches && { prompt_tokens_details: { cached_tokens: cachedIn(words) } };
    const usage = {
      prompt_tokens: words.length,
      completion_tokens: tokens,
      total_tokens: words.length + tokens,
      ...details,
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const job = { response, tokens, usage, at };
    if (free === 0) return waiting.push(job);
    free--;
    serve(job, at);
  }

  const server = createServer({ noDelay: true }, (request, response) => {
    const parts = [];
    request.on('data', (part) => parts.push(part));
    request.on('end', () => {
      if (request.url === '/v1/chat/completions') return accept(JSON.parse(Buffer.concat(parts)), response);
      const isKnown = ['/v1/models', '/health'].includes(request.url);
      response.writeHead(isKnown ? 200 : 404, { 'content-type': 'application/json' });
      response.end(JSON.stringify(isKnown ? { data: [{ id: 'queue' }] } : {}));
    });
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  function close() {
    waiting.length = 0;
    server.close();
    server.closeAllConnections();
  }
  return { url: `http://127.0.0.1:${server.address().port}`, log, close };
}

// As a program it takes the options as JSON, prints its address, and ends when its input does.
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { url } = await queueServer({ ...JSON.parse(process.argv[2] ?? '{}'), logs: false });
  console.log(url);
  process.stdin.on('end', () => process.exit()).resume();
}
