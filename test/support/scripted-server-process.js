// A chat server in a process of its own, for tests of finding, launching and stopping one.
// Flags: --port N, --hold FILE (keeps it open), --child (leaves a child running), --forward PORT, --stubborn.
import { spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, createServer as createTunnel } from 'node:net';
import { parseArgs } from 'node:util';

const text = { type: 'string' };
const options = {
  port: text,
  hold: text,
  forward: text,
  'api-key': text,
  child: { type: 'boolean' },
  stubborn: { type: 'boolean' },
};
const { values } = parseArgs({ options });
if (values.hold) openSync(values.hold, 'r');
if (values.stubborn) process.on('SIGTERM', () => {});
const child = values.child ? spawn('sleep', ['120'], { stdio: 'ignore' }) : undefined;

function answer(request, response) {
  const reply = { choices: [{ delta: { content: 'Hello' }, finish_reason: 'stop' }], usage: { completion_tokens: 1 } };
  if (request.url === '/v1/models') response.end('{"data":[{"id":"scripted"}]}');
  else if (request.method !== 'POST') response.writeHead(404).end();
  else
    setTimeout(
      () => response.end(`data: ${JSON.stringify(reply)}\n\ndata: [DONE]\n\n`),
      Number(process.env.DELAY_MS ?? 0),
    );
}

function forward(near) {
  const far = connect(Number(values.forward), '127.0.0.1');
  for (const socket of [near, far]) socket.on('error', () => [near, far].map((end) => end.destroy()));
  near.pipe(far).pipe(near);
}

const server = values.forward ? createTunnel(forward) : createServer(answer);
server.listen(Number(values.port ?? 0), '127.0.0.1', () => {
  console.log(
    JSON.stringify({ port: server.address().port, pid: process.pid, child: child?.pid, key: values['api-key'] }),
  );
});
