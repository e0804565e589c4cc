import { sum } from 'simple-statistics';
import { percent, pressurePhrase } from '../../base/phrases.ts';
import { observedHost, servingHost } from '../serving-host.ts';
import { known, maximumOf } from '../statistics/describe.ts';
import { type Rules, rule, type SetupFacts } from './rule.ts';

/** The state of the machine, and where on it the model ran. */
export const HOST_RULES: Rules<SetupFacts> = {
  remote_server: rule(
    ({ record }) => record.identity.placement.where === 'unknown',
    'The serving process was not found on the machine that ran the lab, so its hardware and memory are unknown. If it does run there, --pid names it.',
    'remote server',
  ),
  declared_host: rule(
    ({ record }) => record.identity.placement.where === 'declared',
    "The server's hardware was declared by the user, not observed.",
    'declared hardware',
  ),
  gpu_unused: rule(
    ({ record }) => {
      const { runtime, placement } = record.identity;
      // The bundled engine has no use for a GPU.
      return runtime.id !== 'native' && placement.device === 'cpu' && !!servingHost(record)?.gpu.devices.value?.length;
    },
    'The model ran on the CPU, though the machine has a GPU.',
    'GPU unused',
  ),
  partial_offload: rule(
    ({ record }) => record.identity.placement.device === 'split' && { share: record.identity.placement.gpu_share },
    ({ share }) =>
      `Only ${share === null ? 'part' : percent(share, 0)} of the model was on the GPU, and the rest on the CPU.`,
    'partly on GPU',
  ),
  memory_pressure: rule(
    ({ record, measured }) => {
      const host = observedHost(record);
      const during = measured.map(({ samples }) => samples.pressure_level.value);
      const level = host && maximumOf([host.memory.pressure_level.value, ...during]);
      return level !== null && level > 1 && { level };
    },
    ({ level }) => `Host memory pressure reached ${pressurePhrase(level)}.`,
    'memory pressure',
  ),
  swapping: rule(
    ({ record, measured }) => {
      const bytes = sum(known(measured.map(({ samples }) => samples.swap_growth_bytes.value)));
      return observedHost(record) && bytes >= 2 ** 20 && { bytes };
    },
    ({ bytes }) => `The host swapped out ${Math.round(bytes / 2 ** 20)} MiB during the measured repetitions.`,
    'swapping',
  ),
  on_battery: rule(
    ({ record, measured }) => {
      const host = observedHost(record);
      const sources = host ? [host.power_source, ...measured.map(({ samples }) => samples.power_source)] : [];
      return sources.some(({ value }) => value !== null && value !== 'AC Power');
    },
    'The host ran on a battery, which may slow it.',
    'on battery',
  ),
  low_power_mode: rule(
    ({ record }) => observedHost(record)?.power_mode.value === 'low',
    'The host was in low power mode.',
    'low power mode',
  ),
  throttled: rule(
    ({ record }) => observedHost(record)?.thermal_state.value === 'throttled',
    'The host was thermally throttled when the run began.',
    'throttled',
  ),
  translated: rule(
    ({ record }) => observedHost(record)?.cpu.translated.value,
    'The lab ran under Rosetta translation.',
    'under Rosetta',
  ),
};
