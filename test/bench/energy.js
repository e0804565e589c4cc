// What reading power costs: RAPL's loop over a file, and a meter that prints ten lines a second, both at once.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { meterSensor } from '../../dist/host/energy/meter.js';
import { findRapl } from '../../dist/host/energy/rapl.js';
import { SensorRecording } from '../../dist/host/energy/recording.js';
import { realSystem } from '../../dist/host/system.js';
import { samplingCost } from './calibration/sampling.js';

const folder = mkdtempSync(join(tmpdir(), 'aiglab-energy-'));
for (const [name, text] of Object.entries({ name: 'package-0', energy_uj: '1', max_energy_range_uj: '9' }))
  writeFileSync(join(folder, name), text);
const rapl = await findRapl({
  ...realSystem,
  list: async () => ['intel-rapl:0'],
  readFile: (path) => realSystem.readFile(join(folder, basename(path))),
});
const meter = meterSensor(realSystem, 'while :; do echo 50; sleep 0.1; done');

function start() {
  const recordings = [rapl, meter].map((sensor) => new SensorRecording(sensor));
  return { stop: () => Promise.all(recordings.map(({ stop }) => stop())) };
}

const sampling = start();
await setTimeout(2000);
const before = process.cpuUsage();
await setTimeout(10_000);
const { user, system } = process.cpuUsage(before);
await sampling.stop();
console.log(`The lab's CPU time: ${((user + system) / 1e5).toFixed(2)}% of a core`);

const [ratio, low, high] = (await samplingCost({ start, threads: 1, pairCount: 40 })).map((own) => own.toFixed(3));
console.log(`Decode with sensors over decode without: ${ratio} (95% interval ${low} to ${high})`);
rmSync(folder, { recursive: true });
