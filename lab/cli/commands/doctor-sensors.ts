import { sensorPhrase } from '../../analysis/energy.ts';
import { areSensorsOff, findSensors } from '../../host/energy/list.ts';
import { realSystem, type System } from '../../host/system.ts';

/** One line of `aiglab doctor`. */
export interface Diagnosis {
  name: string;
  /** `missing` stops every measurement; `limited` only some. */
  status: 'ok' | 'limited' | 'missing';
  found: string;
  remedy: string | null;
}

const METER = 'Only energy figures need one. --power-meter COMMAND takes any program that prints watts, one a line.';

/** The power sensors that a run would use, and what would make the others work. */
export async function powerSensors(system: System = realSystem): Promise<Diagnosis[]> {
  if (areSensorsOff())
    return [{ name: 'Power', status: 'limited', found: 'sensors switched off', remedy: 'Unset AIGLAB_SENSORS.' }];
  const diagnoses = (await findSensors(system)).map(([sensor, own]): Diagnosis => {
    const name = `Power: ${sensor}`;
    if (!('start' in own)) return { name, status: 'limited', found: own.reason, remedy: own.remedy };
    return { name, status: 'ok', found: sensorPhrase(own), remedy: null };
  });
  if (diagnoses.some(({ status }) => status === 'ok')) return diagnoses;
  return [...diagnoses, { name: 'Power', status: 'limited', found: 'no usable sensor', remedy: METER }];
}
