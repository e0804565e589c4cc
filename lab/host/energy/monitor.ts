import timers from 'node:timers/promises';
import { meanWatts } from '../../analysis/energy.ts';
import type { Observed } from '../../base/progress.ts';
import type { Placement } from '../../record/generated/identity.ts';
import type { Power } from '../../record/generated/samples.ts';
import { measured, type Reading, unavailable } from '../../record/reading.ts';
import type { System } from '../system.ts';
import { chooseSensor } from './choose.ts';
import { areSensorsOff, findSensors } from './list.ts';
import { meterSensor } from './meter.ts';
import { SensorRecording, type Window } from './recording.ts';

const IDLE = { leastMs: 1000, mostMs: 8000, updates: 4, method: 'the mean before the lab opened any runtime' };

/** A GPU that draws this many times its idle power is at work. */
const WORKING_OVER_IDLE = 1.5;

const REMOTE = "the server is not known to be on this machine, so this machine's sensors do not speak for it";
const UNCOVERED = 'no sensor is known to see all the hardware that ran the model';

/** What decides which sensor measures a repetition. */
export interface PoweredWork extends Pick<Placement, 'where' | 'device'> {
  /** The command of its meter, if it has one. */
  meter: string | undefined;
  /** Whether as much GPU memory was in use as the weights take. */
  fillsGpuMemory: boolean;
  /** How many GPUs the machine has. */
  gpus: number;
}

export interface PowerMonitor {
  over(window: Window, work: PoweredWork): Power;
  stop(): Promise<void>;
}

const noPower = (reason: string): Power => ({ samples: [], reason });

const isWorking = ({ samples, sensor }: Power): boolean =>
  (meanWatts(samples) ?? 0) >= WORKING_OVER_IDLE * (sensor?.idle_w.value ?? Infinity);

async function waitForIdle(awaited: readonly SensorRecording[], { signal, onProgress }: Observed): Promise<void> {
  if (awaited.length === 0) return;
  onProgress?.({ step: 'Measuring idle power' });
  const deadline = performance.now() + IDLE.mostMs;
  await timers.setTimeout(IDLE.leastMs, undefined, { signal });
  while (performance.now() < deadline && !awaited.every((own) => own.hasGiven(IDLE.updates)))
    await timers.setTimeout(100, undefined, { signal });
}

/** It counts from the first update, since a sensor's program may be slow to start. */
function idleOf(recording: SensorRecording): Reading<number> {
  const toMs = performance.now();
  const { samples, reason = '' } = recording.over({ fromMs: recording.firstUpdateMs ?? toMs, toMs }, IDLE.updates);
  const watts = meanWatts(samples);
  return watts === null ? unavailable(IDLE.method, reason) : measured(Number(watts.toPrecision(6)), IDLE.method);
}

/**
 * Starts the sensors for a whole measurement, and measures idle power. `commands` has each cell's meter, or undefined
 * for a cell that relies on the machine's sensors.
 */
export async function startPowerMonitor(
  system: System,
  commands: readonly (string | undefined)[],
  observed: Observed = {},
): Promise<PowerMonitor> {
  const found = commands.includes(undefined) && !areSensorsOff() ? await findSensors(system) : [];
  const own = found.flatMap(([, sensor]) => ('start' in sensor ? new SensorRecording(sensor) : []));
  const meters = new Map<string, SensorRecording>();
  for (const command of new Set(commands))
    if (command !== undefined) meters.set(command, new SensorRecording(meterSensor(system, command)));
  const all = [...meters.values(), ...own];
  const stop = async (): Promise<void> => void (await Promise.all(all.map((recording) => recording.stop())));
  await waitForIdle([...meters.values(), ...own.slice(0, 1)], observed).catch(async (error) => {
    await stop();
    throw observed.signal?.reason ?? error;
  });
  const idle = new Map(all.map((recording) => [recording, idleOf(recording)]));
  // A sensor that was too slow even for idle power, as many batteries are, gives way to one that was not.
  const isSlow = (recording: SensorRecording): number => Number(idle.get(recording)?.value === null);
  const sensors = own.toSorted((a, b) => isSlow(a) - isSlow(b)).map(({ sensor }) => sensor);

  function powerOf(recording: SensorRecording | undefined, window: Window): Power | undefined {
    const idleWatts = recording && idle.get(recording);
    if (!recording || !idleWatts) return undefined;
    const { method, scope, rails } = recording.sensor;
    return { sensor: { method, scope, rails, idle_w: idleWatts }, ...recording.over(window) };
  }

  function ownPower(window: Window, { device, fillsGpuMemory, gpus }: PoweredWork): Power | undefined {
    const on = (assumed: Placement['device']): Power | undefined => {
      const sensor = chooseSensor(sensors, assumed, gpus);
      return powerOf(
        own.find((recording) => recording.sensor === sensor),
        window,
      );
    };
    if (device !== null || !fillsGpuMemory) return on(device);
    // Many runtimes do not say where they run. A GPU that has as much in its memory as the weights, and works, shows it.
    const onGpu = on('gpu');
    return on(null) ?? (onGpu && isWorking(onGpu) ? onGpu : undefined);
  }

  function over(window: Window, work: PoweredWork): Power {
    const metered = work.meter !== undefined && powerOf(meters.get(work.meter), window);
    if (metered) return metered;
    if (work.where !== 'local') return noPower(REMOTE);
    if (own.length > 0) return ownPower(window, work) ?? noPower(UNCOVERED);
    return noPower(areSensorsOff() ? "the machine's sensors were switched off" : 'no power sensor can be read');
  }
  return { over, stop };
}
