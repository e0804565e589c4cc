import { joined, pressurePhrase } from '../../base/phrases.ts';
import { captureHost } from '../../host/capture.ts';
import { realSystem, type System } from '../../host/system.ts';
import type { GpuDevice, HostCpu, HostSnapshot } from '../../record/generated/host.ts';
import { setAsideBytes } from '../../record/gpu-memory-kind.ts';
import type { Reading } from '../../record/reading.ts';
import { formatBytes } from '../../report/numbers.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { table } from '../table.ts';
import { prose, styled } from '../terminal.ts';

type Row = [label: string, text: Reading<string>];

function shown<T>(reading: Reading<T>, format: (value: T) => string = String): Reading<string> {
  return 'reason' in reading ? reading : { ...reading, value: format(reading.value) };
}

const listed = (...parts: (string | null | undefined)[]): string => joined(parts, ', ') ?? '';

function describeGpu(device: GpuDevice): string {
  return listed(
    device.name.value ?? 'name unknown',
    shown(device.cores, (cores) => `${cores} cores`).value,
    shown(device.vram_bytes, (bytes) => `${formatBytes(bytes)} VRAM`).value,
    shown(device.gtt_bytes, (bytes) => `${formatBytes(bytes)} GTT`).value,
    shown(device.driver, (driver) => `driver ${driver}`).value,
  );
}

function cpuRows(cpu: HostCpu): Row[] {
  const rosetta = cpu.translated.value ? 'under Rosetta: install an arm64 Node.js before you measure' : null;
  const physical = shown(cpu.physical_cores, (cores) => `${cores} physical`).value;
  return [
    ['CPU', shown(cpu.brand, (brand) => listed(brand, rosetta))],
    ['Cores', shown(cpu.logical_cores, (cores) => listed(physical, `${cores} logical`))],
    [
      'Core kinds',
      shown(cpu.levels, (levels) => levels.map(({ name, cores }) => `${cores} ${name ?? 'unnamed'}`).join(' + ')),
    ],
    ['CPU quota', shown(cpu.quota_cores, (cores) => `${Number(cores.toFixed(2))} cores`)],
  ];
}

function rowsOf({ cpu, gpu, memory, os, harness, ...host }: HostSnapshot): Row[] {
  const system = listed(
    joined([os.product, os.version, os.build && `(${os.build})`]),
    joined([os.system, os.release]),
    os.machine,
  );
  const setAside = setAsideBytes({ cpu, gpu, os });
  const changes = shown(harness.lab_tree_dirty, (dirty) => (dirty ? 'modified' : 'unmodified')).value;
  return [
    ...cpuRows(cpu),
    ['GPU', shown(gpu.devices, (devices) => devices.map(describeGpu).join('; '))],
    [
      'Memory',
      shown(memory.total_bytes, (bytes) =>
        listed(
          joined([formatBytes(bytes), memory.kind === 'unified' && 'unified']),
          setAside > 0 ? `and ${formatBytes(setAside)} set aside for the GPU` : null,
        ),
      ),
    ],
    ['Memory limit', shown(memory.limit_bytes, formatBytes)],
    ['Memory free', shown(memory.free_percent, (percent) => `${percent}%`)],
    ['Memory pressure', shown(memory.pressure_level, pressurePhrase)],
    ['Swap used', shown(memory.swap_used_bytes, formatBytes)],
    [
      'Power source',
      shown(host.power_source, (source) => listed(source, host.battery && `battery at ${host.battery.percent}%`)),
    ],
    ['Power mode', host.power_mode],
    ['Thermal state', host.thermal_state],
    ['Load (1 min)', shown(host.load_average_1m, (load) => load.toFixed(2))],
    ['System', { value: system, method: os.method }],
    ['aiglab', { value: harness.version, method: 'package.json' }],
    ['Commit', shown(harness.git_commit, (commit) => listed(commit.slice(0, 12), changes))],
  ];
}

function describeHost(host: HostSnapshot): string {
  const rows = rowsOf(host);
  const known = rows.flatMap(([label, { value }]) => (value === null ? [] : [[label, value]]));
  const absent = rows.flatMap(([label, reading]) => ('reason' in reading ? [[label, reading.reason]] : []));
  return [
    table(known),
    ...(absent.length > 0 ? [`${styled('bold', 'Not available')}\n${table(absent, { indent: '  ' })}`] : []),
    styled('dim', prose('aiglab host --json gives the method of every reading.')),
  ].join('\n\n');
}

export async function hostCommand(context: CommandContext, system: System = realSystem): Promise<CommandResult> {
  const host = await captureHost(system);
  context.signal.throwIfAborted();
  return { json: host, text: describeHost(host) };
}
