// A chat server whose timings are known: the first token comes a fixed time after the request, and the rest at a
// fixed rate. It runs in a process of its own, and tells its parent of each request that it has answered.
import { createServer } from 'node:http';
import { setTimeout } from 'node:timers/promises';

const { firstTokenMs, tokensPerSecond, tokens, lingerMs = 5 } = JSON.parse(process.argv[2]);
const TIMER_SLACK_MS = 2;
const BOOK = 'the ferry leaves at noon and comes back at dusk . '.repeat(2000);
let inFlight = 0;
let mostInFlight = 0;

/** A timer may be a millisecond late. That will do between tokens, but not for the two that a rate is made of. */
async function until(time, exactly) {
  const wait = time - performance.now() - (exactly ? TIMER_SLACK_MS : 0);
  if (wait > 0) await setTimeout(wait);
  while (exactly && performance.now() < time);
}

async function stream(response, received) {
  const event = (fields) =>
    `data: ${JSON.stringify({ id: 'c', object: 'chat.completion.chunk', model: 'scripted', ...fields })}\n\n`;
  const choice = (delta, finish_reason = null) => event({ choices: [{ index: 0, delta, finish_reason }] });
  const token = choice({ content: ' noon' });
  mostInFlight = Math.max(mostInFlight, ++inFlight);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  for (let sent = 0; sent < tokens; sent++) {
    const isEdge = sent === 0 || sent === tokens - 1;
    await until(received + firstTokenMs + (sent * 1000) / tokensPerSecond, isEdge && inFlight === 1);
    response.write(token);
    // Node holds a write back until the next tick, which a wait that spins would delay.
    response.uncork();
  }
  if (lingerMs > 0) await setTimeout(lingerMs);
  const usage = { prompt_tokens: 32, completion_tokens: tokens, total_tokens: 32 + tokens };
  response.end(`${choice({}, 'length')}${event({ choices: [], usage })}data: [DONE]\n\n`);
  inFlight--;
  process.send({ mostInFlight });
}

const server = createServer((request, response) => {
  request.resume().on('end', () => {
    if (request.method === 'POST') stream(response, performance.now());
    else if (request.url === '/book') response.end(BOOK);
    else response.setHeader('content-type', 'application/json').end('{"data":[{"id":"scripted"}]}');
  });
});
server.listen({ host: '127.0.0.1', port: 0, backlog: 1024 }, () => process.send({ port: server.address().port }));
process.on('disconnect', () => process.exit());
