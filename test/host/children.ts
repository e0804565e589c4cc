import { once } from 'node:events';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';

export const MIB = 2 ** 20;

/** A child that answers each line of its input with one of output. It ends with the test. */
export async function startChild(program: string, args: string[]) {
  const child = execa(program, args, { reject: false, buffer: false, stderr: 'inherit' });
  const end = async () => {
    child.kill('SIGKILL');
    await child;
  };
  onTestFinished(end);
  const answer = async () => String((await once(child.stdout, 'data'))[0]).trim();
  const ask = (line: string) => {
    child.stdin.write(`${line}\n`);
    return answer();
  };
  return { pid: child.pid as number, greeting: await answer(), ask, end };
}

const EVALUATE = `
  globalThis.kept = [];
  require('node:readline').createInterface({ input: process.stdin })
    .on('line', async (line) => console.log(String(await eval(line))))
    .on('close', () => process.exit());
  console.log('ready');`;

/** A Node process that evaluates what it is asked. */
export const startNode = () => startChild(process.execPath, ['-e', EVALUATE]);

export const touch = (mebibytes: number) => `kept.push(Buffer.alloc(${mebibytes * MIB}, 1))`;

/** Spends that much CPU time, however long that takes on a loaded machine. */
export const burn = (seconds: number) =>
  `{ const from = process.cpuUsage(); for (let used = 0; used < ${seconds}e6; ) ` +
  '{ const { user, system } = process.cpuUsage(from); used = user + system; } }';
