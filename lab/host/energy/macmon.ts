import { homedir } from 'node:os';
import { orNull } from '../../base/errors.ts';
import type { System } from '../system.ts';
import { batches, changesOnly, type FindSensor, type Listener, type Sensor } from './sensor.ts';

const INTERVAL_MS = 250;

interface Line {
  at: number;
  cpu: number;
  /** The CPU, the GPU and the Neural Engine, as a mean since the line before. */
  chip: number;
  /** 0 where the SMC has no such key. */
  system: number;
}

function parseLine(text: string): Line | null {
  const { timestamp, cpu_power, all_power, sys_power } = orNull(() => JSON.parse(text)) ?? {};
  const line = { at: Date.parse(timestamp), cpu: cpu_power, chip: all_power, system: sys_power };
  return Object.values(line).every(Number.isFinite) ? line : null;
}

function systemPower(listener: Listener): (line: Line) => void {
  const onValue = changesOnly(listener);
  return ({ system, chip }) => {
    // macmon prints the larger of the two, so a batch of the chip's counters would pass for a spike of the system.
    if (system !== chip) onValue(system);
  };
}

/** The CPU's counter comes in batches, and on some systems never, which then leaves no update. */
function chipPower(listener: Listener): (line: Line) => void {
  const onBatch = batches(listener);
  let lastAt: number | undefined;
  let joules = 0;
  return ({ at, cpu, chip }) => {
    joules += (chip * (at - (lastAt ?? at))) / 1000;
    lastAt = at;
    if (cpu === 0) return;
    onBatch(joules);
    joules = 0;
  };
}

function macmonSensor(system: System, program: string, hasSystemPower: boolean): Sensor {
  return {
    ...(hasSystemPower
      ? { method: 'macmon sys_power (the SMC key PSTR)', scope: 'system', rails: ['system'] }
      : { method: 'macmon all_power (IOReport)', scope: 'package', rails: ['cpu', 'gpu', 'ane'] }),
    start(listener) {
      const onLine = (hasSystemPower ? systemPower : chipPower)(listener);
      return system.start(program, ['pipe', '--interval', String(INTERVAL_MS)], {
        onLine(text) {
          const line = parseLine(text);
          if (line) onLine(line);
        },
        onEnd: () => listener.onEnd('macmon has ended'),
      });
    },
  };
}

export const findMacmon: FindSensor = async (system) => {
  if (system.platform !== 'darwin') return null;
  for (const folder of ['/opt/homebrew/bin', '/usr/local/bin', '/opt/local/bin', `${homedir()}/.cargo/bin`]) {
    const program = `${folder}/macmon`;
    if (!((await system.identify(program)) instanceof Object)) continue;
    const line = parseLine((await system.run(program, ['pipe', '--samples', '1', '--interval', '100'])).stdout);
    if (line) return macmonSensor(system, program, line.system > 0);
    return { reason: 'macmon printed no power', remedy: 'Update it: brew upgrade macmon' };
  }
  return { reason: 'not installed', remedy: 'On Apple silicon: brew install macmon' };
};
