import { posix } from 'node:path';
import type { Inquiry, TcpSocket } from '../platform.ts';
import type { System } from '../system.ts';
import { parseVariables } from '../values.ts';
import { columns, lsof, probe } from './probes.ts';
import { parseStartTime } from './process-parsers.ts';

/** `lsof -F pn -iTCP`: a name is `address:port`, with `->address:port` after it once it is connected. */
export function parseSockets(text: string): TcpSocket[] {
  return text
    .split(/^p(?=\d)/m)
    .slice(1)
    .flatMap((section) =>
      [...section.matchAll(/^n\[?([^\s\]>]+?)\]?:(\d+)(?:->\S+:(\d+))?$/gm)].map(
        ([, address = '', port, peerPort]) => ({
          pids: [Number.parseInt(section, 10)],
          user: null,
          address,
          port: Number(port),
          peerPort: peerPort === undefined ? null : Number(peerPort),
        }),
      ),
    );
}

export function macInquiry(system: System): Inquiry {
  /** ps joins arguments with spaces, so one that holds a space comes back in pieces. */
  async function wordsOf(pid: number, ...flags: string[]): Promise<string[] | null> {
    return (await probe(system, 'ps', '-ww', ...flags, ...columns('command'), '-p', String(pid))).match(/\S+/g);
  }
  async function namesOf(pid: number, ...selection: string[]): Promise<string[] | null> {
    return (await lsof(system, 'fn', '-a', ...selection, '-p', String(pid))).match(/(?<=^n)\/.*$/gm);
  }
  return {
    sockets: async () => parseSockets(await lsof(system, 'pn', '-iTCP')),
    commandLine: (pid) => wordsOf(pid),
    async environment(pid) {
      const variables = parseVariables(await wordsOf(pid, '-E'));
      // ps leaves out the environment of another user's process, and does not say so.
      return variables?.has('PATH') ? variables : null;
    },
    user: () => null,
    async startedAt(pid) {
      const time = parseStartTime(await probe(system, 'ps', ...columns('stat', 'lstart'), '-p', String(pid)));
      return time === null ? null : Date.parse(`${time} UTC`);
    },
    heldPaths: (pid) => namesOf(pid),
    async reach(pid, path) {
      const folder = posix.isAbsolute(path) ? '/' : (await namesOf(pid, '-d', 'cwd'))?.[0];
      const found = folder === undefined ? null : posix.resolve(folder, path);
      return found !== null && (await system.identify(found)) instanceof Object ? found : null;
    },
  };
}
