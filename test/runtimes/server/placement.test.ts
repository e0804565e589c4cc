import { expect, test } from 'vitest';
import { deviceOfProcesses } from '../../../lab/runtimes/server/placement.ts';
import { fakeLinux } from '../../host/fake-linux.ts';

const MAPS = '0-1 r--p 0 08:01 5 /bin/server\n';
const ON_GPU = { '/proc/7/maps': MAPS, '/proc/7/fd/3': '/dev/nvidia0' };

test.each([
  ['no GPU open', { '/proc/7/maps': MAPS }, 0, 'cpu'],
  ['a GPU that holds the weights', ON_GPU, 5000, 'gpu'],
  ['a GPU that is open and next to empty', ON_GPU, 300, undefined],
  ['files that may not be read', {}, 5000, undefined],
])('a process with %s', async (_, files, mebibytes, device) => {
  const system = fakeLinux(files, { 'nvidia-smi': () => `pid, used_gpu_memory [MiB]\n7, ${mebibytes} MiB` });
  expect((await deviceOfProcesses([7], 4e9, system)).device).toBe(device);
});
