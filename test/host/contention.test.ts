import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { type CpuMark, foreignCores } from '../../lab/host/contention.ts';
import { parseBusySeconds } from '../../lab/host/linux/processes.ts';
import { startSampling } from '../../lab/host/sampler.ts';
import { realSystem, type System } from '../../lab/host/system.ts';
import { replayedMac } from '../support/replayed-mac.ts';
import { burn, startNode } from './children.ts';

const [LAB, SERVER, RUNNER, OTHER] = [10, 20, 21, 30];

/** Processes are `pid: [parent, CPU seconds]`. */
const mark = (
  seconds: number,
  busySeconds: number | null,
  processes: Record<number, number[]>,
  probeSeconds = 0,
): CpuMark => ({
  seconds,
  busySeconds,
  probeSeconds,
  processes: new Map(
    Object.entries({ 1: [0, 0], ...processes }).map(([pid, [parent, cpuSeconds]]) => [
      Number(pid),
      { parent, cpuSeconds },
    ]),
  ),
});
const between = (countsReaped: boolean, first: CpuMark, last: CpuMark, ...runtime: number[]) =>
  foreignCores({ method: 'm', countsReaped, busySeconds: () => null }, first, last, {
    lab: LAB,
    runtime: new Set(runtime),
  });

describe('two seconds in which others keep one core busy', () => {
  const first = mark(0, 900, { [LAB]: [1, 5], [SERVER]: [1, 7], [RUNNER]: [SERVER, 100], [OTHER]: [1, 50] });

  test("the lab, the server and its runner are not others, nor are a Mac's probes", () => {
    const after = { [LAB]: [1, 5.5], [SERVER]: [1, 7.5], [RUNNER]: [SERVER, 108], [OTHER]: [1, 52] };
    expect(between(true, first, mark(2, 911, after), SERVER, RUNNER).value).toBe(1);
    expect(between(false, first, mark(2, 911.4, after, 0.4), SERVER, RUNNER).value).toBe(1);
  });

  test('the earlier life of a reaped child does not hide them', () => {
    const last = mark(2, 905, { [LAB]: [1, 5], [SERVER]: [1, 110], [OTHER]: [1, 52] });
    expect(between(true, first, last, SERVER, RUNNER).value).toBe(1);
    expect(between(true, first, last, SERVER).value).toBe(1);
  });

  test('a runtime that ended is not taken for them', () => {
    const last = mark(2, 910, { [LAB]: [1, 5], [OTHER]: [1, 52] });
    expect(between(true, first, last, RUNNER)).toMatchObject({ value: null, reason: expect.stringContaining('ended') });
    expect(between(false, first, last, RUNNER)).toMatchObject({
      value: 1,
      method: expect.stringContaining('lower bound'),
    });
  });

  test('without a window, counters or a runtime there is no figure', () => {
    expect(between(true, first, { ...first, seconds: 0.05 }, RUNNER).value).toBeNull();
    expect(between(true, first, { ...first, seconds: 2, busySeconds: null }, RUNNER).value).toBeNull();
    expect(between(true, first, { ...first, seconds: 2 }).value).toBeNull();
  });
});

test('busy time has steal, and neither waiting nor guests twice', () => {
  expect(parseBusySeconds('cpu  100 200 400 9000 7000 800 1600 3200 50 50\ncpu0 1')).toBe(63);
  expect(parseBusySeconds('cpu  0 0 0 0 0 0 0 0 0 0\n')).toBeNull();
});

describe.each([
  ['this machine', realSystem],
  ['a replayed Mac', replayedMac()],
])('on %s', (_, system) => {
  const timed = async (target, on: System = system) => {
    const sampling = await startSampling(target, on);
    const begun = performance.now();
    const foreignSeconds = async () => {
      const seconds = (performance.now() - begun) / 1000;
      return ((await sampling.stop()).foreign_cpu_cores.value ?? Number.NaN) * seconds;
    };
    return { follow: sampling.follow, foreignSeconds };
  };

  // Whatever else loads the machine, both samplers of one window see it alike.
  test('a busy process is contention, unless it is part of the runtime', async () => {
    const [idle, busy] = await Promise.all([startNode(), startNode()]);
    const samplers = await Promise.all([timed({ pid: idle.pid }), timed({ pid: idle.pid, ownPids: [busy.pid] })]);
    await busy.ask(burn(0.8));
    const [asOther, asOurs] = await Promise.all(samplers.map(({ foreignSeconds }) => foreignSeconds()));
    expect(asOther - asOurs).toBeGreaterThan(0.4);
    expect(asOther - asOurs).toBeLessThan(1.2);
  });

  test('a short repetition, or a runtime that cannot be seen, gives no figure', async () => {
    const short = await (await startSampling({ pid: process.pid }, system)).stop();
    expect(short.foreign_cpu_cores).toMatchObject({ value: null, reason: expect.stringContaining('too short') });
    const gone = await startNode();
    await gone.end();
    const sampling = await startSampling({ pid: gone.pid }, system);
    await setTimeout(550);
    expect((await sampling.stop()).foreign_cpu_cores).toMatchObject({
      value: null,
      reason: expect.stringContaining('not known'),
    });
  });
});

test('the CPU time of a followed process is ours even after it has ended', async () => {
  // The machine's counter is replaced by one that holds only this child's work.
  let ticks = 1;
  const system: System = {
    ...realSystem,
    readProc: (path) => (path === 'stat' ? `cpu  ${ticks} 0 0 0 0 0 0 0\n` : realSystem.readProc(path)),
    os: {
      ...realSystem.os,
      cpus: () => [{ model: '', speed: 0, times: { user: ticks * 10, nice: 0, sys: 0, idle: 0, irq: 0 } }],
    },
  };
  const sampling = await startSampling({ pid: null }, system);
  const child = await startNode();
  sampling.follow(child.pid);
  await child.ask(burn(0.6));
  await child.end();
  ticks += 60;
  const { value, method } = (await sampling.stop()).foreign_cpu_cores;
  expect(process.platform === 'linux' ? value === 0 : method.includes('lower bound')).toBe(true);
});
