// Runs a peer whose output the lab does not read, and prints its decode rate as a result line.
// Usage: node peer-rate.js llama-batched-bench FLAGS, or node peer-rate.js llama-bench -gp PROMPT,STEPS -o json FLAGS
import { execa } from 'execa';

const [program, ...flags] = process.argv.slice(2);
const { stdout, all } = await execa(program, flags, { all: true });

function fromJson() {
  const [{ n_gen: tokens, samples_ts: rates }] = JSON.parse(stdout);
  return { tokens, rate: Math.max(...rates) };
}

function fromTable() {
  const [, steps, requests, , , , , rate] = /^\|( +\d+ \|.*)$/m.exec(all)[1].split('|').map(Number);
  return { tokens: steps * requests, rate };
}

const { tokens, rate } = flags.includes('-gp') ? fromJson() : fromTable();
console.log(`PEER_RESULT decode_tokens=${tokens} decode_ms=${(1000 * tokens) / rate}`);
