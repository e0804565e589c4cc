import { endianness } from 'node:os';
import type { TcpSocket } from '../platform.ts';
import type { System } from '../system.ts';
import { numberIn } from '../values.ts';

const [ESTABLISHED, LISTEN] = ['01', '0A'];

/** The kernel prints an address as 32-bit words in the CPU's byte order. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  if (bytes.every((byte) => byte === 0)) return '*';
  const digits = bytes.toString('hex');
  if (bytes.length === 4 || /^0{20}f{4}/.test(digits)) return bytes.subarray(-4).join('.');
  return new URL(`http://[${digits.replace(/(.{4})(?!$)/g, '$1:')}]`).hostname.slice(1, -1);
}

/** /proc/net/tcp or tcp6, by inode. */
export function parseSockets(text: string | null): [inode: string, socket: TcpSocket][] {
  const rows = (text ?? '').matchAll(
    /^ *\d+: (\w{8}|\w{32}):(\w{4}) \w+:(\w{4}) (\w\w) \S+ \S+ \S+ +(\d+) +\d+ (\d+)/gm,
  );
  return [...rows].flatMap(([, address = '', port = '', peerPort = '', state, user, inode = '']) => {
    if (state !== ESTABLISHED && state !== LISTEN) return [];
    const socket: TcpSocket = {
      pids: [],
      user: Number(user),
      address: addressOf(address),
      port: Number.parseInt(port, 16),
      peerPort: state === LISTEN ? null : Number.parseInt(peerPort, 16),
    };
    return [[inode, socket]];
  });
}

/** What each of a process's descriptors leads to. */
export async function descriptorsOf(system: System, pid: number): Promise<string[]> {
  return (await system.list(`/proc/${pid}/fd`)).flatMap((fd) => system.readProcLink(`${pid}/fd/${fd}`) ?? []);
}

export async function readSockets(system: System): Promise<TcpSocket[]> {
  const sockets = new Map(['net/tcp', 'net/tcp6'].flatMap((table) => parseSockets(system.readProc(table))));
  for (const pid of (await system.list('/proc')).flatMap((name) => numberIn(name) ?? [])) {
    for (const target of await descriptorsOf(system, pid)) {
      sockets.get(/^socket:\[(\d+)\]$/.exec(target)?.[1] ?? '')?.pids.push(pid);
    }
  }
  return [...sockets.values()];
}
