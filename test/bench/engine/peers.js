// Programs that take llama-bench's flags: llama.cpp's own, and those of its forks.
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const PEER_RATE = [process.execPath, fileURLToPath(new URL('peer-rate.js', import.meta.url))];

/** A peer is raced if its pilot comes this close to the best peer's. */
const CONTENDS = 0.75;

export async function peerAt(program) {
  const { all: help, code, shortMessage } = await execa(program, ['--help'], { all: true, reject: false });
  if (code) throw new Error(shortMessage);
  return { program, takes: (flag) => help.includes(` ${flag},`) };
}

/** `settings` has a truth value for flash attention, and for repacking, which ik_llama.cpp alone can be told to do. */
function commandOf(peer, { model, threads }, { prompt, steps, requests }, { flash, repack }, repetitions) {
  const common = ['-m', model, '-t', threads];
  if (requests) {
    const sizes = ['-npp', prompt, '-ntg', steps, '-npl', requests, '-c', 2 * requests * (prompt + steps)];
    const program = peer.program.replace(/bench$/, 'batched-bench');
    return [...PEER_RATE, program, ...common, ...sizes, '-fa', flash ? 'on' : 'off', ...(repack ? ['-rtr'] : [])];
  }
  const switches = ['-fa', Number(flash), ...(repack ? ['-rtr', 1] : [])];
  const bench = [peer.program, ...common, ...switches, '-o', 'json', '-r', repetitions];
  if (steps === 0) return [...bench, '-p', prompt, '-n', 0];
  if (prompt === 1) return [...bench, '-p', 0, '-n', steps];
  if (peer.takes('-d')) return [...bench, '-p', 0, '-n', steps, '-d', prompt];
  return [...PEER_RATE, ...bench, '-p', 0, '-n', 0, '-gp', `${prompt},${steps}`];
}

async function rateOf([program, ...flags]) {
  const { stdout } = await execa(program, flags.map(String));
  const [, tokens, ms] = /decode_tokens=(\S+) decode_ms=(\S+)/.exec(stdout) ?? [];
  return tokens ? (1000 * tokens) / ms : Math.max(...JSON.parse(stdout)[0].samples_ts);
}

/** Tries each switch in turn. A decode test is shortened for this. A prompt is not, as its length changes who is best. */
async function pilot(peer, setup, race) {
  const short = race.steps === 0 ? race : { ...race, prompt: Math.min(race.prompt, 2048), steps: race.steps / 4 };
  let best = { rate: 0, settings: {} };
  for (const change of [{ flash: true }, ...(peer.takes('-rtr') ? [{ repack: true }] : []), { flash: false }]) {
    const settings = { ...best.settings, ...change };
    const rate = await rateOf(commandOf(peer, setup, short, settings, 2));
    if (rate > best.rate) best = { rate, settings };
  }
  const { flash, repack } = best.settings;
  const name = `${peer.program} -fa ${Number(flash)}${repack ? ' -rtr 1' : ''}`;
  return { name, rate: best.rate, command: commandOf(peer, setup, race, best.settings, 1) };
}

/** Each peer at its fastest, and whether it could be the best one. */
export async function pilots(peers, setup, race) {
  const tried = [];
  for (const peer of peers) tried.push(await pilot(peer, setup, race));
  const best = Math.max(...tried.map(({ rate }) => rate));
  return tried.map((each) => ({ ...each, share: each.rate / best, contends: each.rate >= CONTENDS * best }));
}
