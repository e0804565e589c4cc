import type { HostSnapshot } from '../../record/generated/host.ts';
import { measured, NO_POWER_SUPPLY, type Reading, unavailable } from '../../record/reading.ts';
import type { PowerSource } from '../platform.ts';
import type { System } from '../system.ts';
import { numberIn, readingOf } from '../values.ts';

export const SUPPLIES = '/sys/class/power_supply';
const METHOD = 'sysfs power_supply';
const MODES = new Map<string | undefined, 'low' | 'automatic' | 'high'>([
  ['low-power', 'low'],
  ['cool', 'low'],
  ['quiet', 'low'],
  ['balanced', 'automatic'],
  ['balanced-performance', 'automatic'],
  ['performance', 'high'],
]);

type Supply = Record<'name' | 'type' | 'scope' | 'status' | 'online', string | undefined>;

async function readSupply(system: System, name: string): Promise<Supply> {
  const read = async (file: string): Promise<string | undefined> =>
    (await system.readFile(`${SUPPLIES}/${name}/${file}`))?.trim();
  const [type, scope, status, online] = await Promise.all(['type', 'scope', 'status', 'online'].map(read));
  return { name, type, scope, status, online };
}

async function readSupplies(system: System): Promise<Supply[]> {
  const all = await Promise.all((await system.list(SUPPLIES)).map((name) => readSupply(system, name)));
  // A wireless mouse has a battery too.
  return all.filter(({ scope }) => scope !== 'Device');
}

export async function readBattery(system: System): Promise<HostSnapshot['battery']> {
  const battery = (await readSupplies(system)).find(({ type }) => type === 'Battery');
  const percent = battery ? numberIn(await system.readFile(`${SUPPLIES}/${battery.name}/capacity`)) : null;
  if (!battery?.status || percent === null) return undefined;
  return { percent: Math.min(100, percent), discharging: battery.status === 'Discharging', method: METHOD };
}

export async function readPowerSource(system: System): Promise<Reading<PowerSource>> {
  const supplies = await readSupplies(system);
  const drains = (kind: string): boolean =>
    supplies.some(({ type, status }) => type === kind && status === 'Discharging');
  if (drains('UPS')) return measured('UPS Power', METHOD);
  const stores = (type: string | undefined): boolean => type === 'Battery' || type === 'UPS';
  if (supplies.some(({ type, online }) => !stores(type) && Number(online) > 0)) return measured('AC Power', METHOD);
  if (drains('Battery')) return measured('Battery Power', METHOD);
  if (supplies.some(({ status }) => status === 'Charging')) return measured('AC Power', METHOD);
  return unavailable(METHOD, NO_POWER_SUPPLY);
}

export async function readPowerMode(system: System): Promise<HostSnapshot['power_mode']> {
  const profile = await system.readFile('/sys/firmware/acpi/platform_profile');
  return readingOf(MODES.get(profile?.trim()), 'sysfs acpi/platform_profile');
}
