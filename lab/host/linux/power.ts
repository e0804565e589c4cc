import type { HostSnapshot } from '../../format/generated/host.ts';
import { measured, type Reading, unavailable } from '../../format/reading.ts';
import type { PowerSource } from '../platform.ts';
import type { System } from '../system.ts';
import { readingOf } from '../values.ts';

const SUPPLIES = '/sys/class/power_supply';
const METHOD = 'sysfs power_supply';
const MODES = new Map<string | undefined, 'low' | 'automatic' | 'high'>([
  ['low-power', 'low'],
  ['cool', 'low'],
  ['quiet', 'low'],
  ['balanced', 'automatic'],
  ['balanced-performance', 'automatic'],
  ['performance', 'high'],
]);

async function readSupply(system: System, name: string): Promise<Record<string, string | undefined>> {
  const read = async (file: string): Promise<string | undefined> =>
    (await system.readFile(`${SUPPLIES}/${name}/${file}`))?.trim();
  const [type, scope, status, online] = await Promise.all(['type', 'scope', 'status', 'online'].map(read));
  return { type, scope, status, online };
}

export async function readPowerSource(system: System): Promise<Reading<PowerSource>> {
  const all = await Promise.all((await system.list(SUPPLIES)).map((name) => readSupply(system, name)));
  // A wireless mouse has a battery too.
  const supplies = all.filter(({ scope }) => scope !== 'Device');
  const drains = (kind: string): boolean =>
    supplies.some(({ type, status }) => type === kind && status === 'Discharging');
  if (drains('UPS')) return measured('UPS Power', METHOD);
  const stores = (type: string | undefined): boolean => type === 'Battery' || type === 'UPS';
  if (supplies.some(({ type, online }) => !stores(type) && Number(online) > 0)) return measured('AC Power', METHOD);
  if (drains('Battery')) return measured('Battery Power', METHOD);
  if (supplies.some(({ status }) => status === 'Charging')) return measured('AC Power', METHOD);
  return unavailable(METHOD, 'the kernel lists no supply in use, as on most desktops, servers and virtual machines');
}

export async function readPowerMode(system: System): Promise<HostSnapshot['power_mode']> {
  const profile = await system.readFile('/sys/firmware/acpi/platform_profile');
  return readingOf(MODES.get(profile?.trim()), 'sysfs acpi/platform_profile');
}
