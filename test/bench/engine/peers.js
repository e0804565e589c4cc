// Programs that take llama-bench's flags: llama.cpp's own, and those of its forks.
import { execa } from 'execa';

/** Switches that help a peer in some tests and harm it in others. ik_llama.cpp alone has the second. */
const SWITCHES = ['-fa', '-rtr'];

export async function peerAt(program) {
  const { all: help, code, shortMessage } = await execa(program, ['--help'], { all: true, reject: false });
  if (code) throw new Error(shortMessage);
  return { program, takes: (flag) => help.includes(` ${flag},`) };
}

/** The peer's command for a test. A pilot run sets each switch in turn, unless `fixed` has. */
export async function fastestCommand(peer, flags, fixed) {
  const chosen = [];
  async function rateWith(...setting) {
    const { stdout } = await execa(peer.program, [...flags, ...chosen, ...setting, '-o', 'json', '-r', '3']);
    return Math.max(...JSON.parse(stdout)[0].samples_ts);
  }
  for (const name of SWITCHES.filter(peer.takes))
    chosen.push(name, fixed[name] ?? ((await rateWith(name, '1')) > (await rateWith(name, '0')) ? '1' : '0'));
  return { command: [peer.program, ...flags, ...chosen, '-o', 'json', '-r', '1'], settings: chosen.join(' ') };
}
