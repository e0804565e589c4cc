import { totalOf } from '../../analysis/statistics/describe.ts';
import { SUPPLIES } from '../linux/power.ts';
import { platformOf } from '../platforms.ts';
import type { System } from '../system.ts';
import { numberIn, parseFields } from '../values.ts';
import { changesOnly, type FindSensor, poll } from './sensor.ts';

interface Gauge {
  method: string;
  intervalSeconds: number;
  read(): Promise<number | null>;
}

async function linuxGauge(system: System): Promise<Gauge | null> {
  const read = async (name: string, file: string): Promise<string | undefined> =>
    (await system.readFile(`${SUPPLIES}/${name}/${file}`))?.trim();
  const batteries: string[] = [];
  for (const name of await system.list(SUPPLIES))
    if ((await read(name, 'type')) === 'Battery' && (await read(name, 'scope')) !== 'Device') batteries.push(name);
  async function wattsOf(name: string): Promise<number | null> {
    if ((await read(name, 'status')) !== 'Discharging') return 0;
    // Some drivers give a discharge a minus sign.
    const micro = async (file: string): Promise<number | null> => numberIn((await read(name, file))?.replace(/^-/, ''));
    const power = await micro('power_now');
    if (power !== null) return power / 1e6;
    const [current, voltage] = [await micro('current_now'), await micro('voltage_now')];
    return current === null || voltage === null ? null : (current * voltage) / 1e12;
  }
  if (batteries.length === 0) return null;
  return {
    method: 'sysfs power_supply power_now, or current_now times voltage_now',
    intervalSeconds: 0.5,
    read: async () => totalOf(await Promise.all(batteries.map(wattsOf))),
  };
}

async function macGauge(system: System): Promise<Gauge | null> {
  async function read(): Promise<number | null> {
    const fields = parseFields((await system.run('/usr/sbin/ioreg', ['-rn', 'AppleSmartBattery'])).stdout, '=');
    const [current = '', millivolts] = [fields.get('"InstantAmperage"'), numberIn(fields.get('"Voltage"'))];
    if (!/^-?\d+$/.test(current) || millivolts === null) return null;
    // A discharge is negative, and prints as an unsigned 64-bit number.
    return Math.max(0, (-Number(BigInt.asIntN(64, BigInt(current))) * millivolts) / 1e6);
  }
  return (await read()) === null ? null : { method: 'ioreg InstantAmperage times Voltage', intervalSeconds: 5, read };
}

/** A battery tells the system's power only while it alone supplies it. A weak charger lets it discharge too. */
export const findBattery: FindSensor = async (system) => {
  const gauge = await (system.platform === 'darwin' ? macGauge : linuxGauge)(system);
  if (!gauge) return null;
  const isUnplugged = async (): Promise<boolean> => (await platformOf(system).powerSource()).value === 'Battery Power';
  if (!(await isUnplugged()))
    return {
      reason: 'not discharging',
      remedy: 'It measures only while the machine is unplugged, and so maybe slower.',
    };
  return {
    method: gauge.method,
    scope: 'system',
    rails: ['battery'],
    start(listener) {
      const onValue = changesOnly(listener);
      return poll(gauge.intervalSeconds, async () => {
        if (!(await isUnplugged())) return listener.onEnd('the machine was plugged in');
        const watts = await gauge.read();
        if (watts !== null) onValue(watts);
      });
    },
  };
};
