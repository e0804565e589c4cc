import { LabError } from '../base/errors.ts';
import { percent } from '../base/phrases.ts';
import { platformOf } from '../host/platforms.ts';
import type { System } from '../host/system.ts';
import type { HostSnapshot } from '../record/generated/host.ts';
import type { Identity } from '../record/generated/identity.ts';
import type { Watch } from '../runtimes/runtime.ts';

function changedMidway(message: string): LabError {
  const remedy = 'Put it back and use --resume, or start afresh. Repetitions of different things are never pooled.';
  return new LabError('changed_midway', message, remedy);
}

function requireSame(before: Record<string, unknown>, now: Record<string, unknown>): void {
  for (const what of Object.keys(before)) {
    const [was, is] = [JSON.stringify(before[what]), JSON.stringify(now[what])];
    if (was !== is) throw changedMidway(`The ${what} changed since the measurement began, from ${was} to ${is}.`);
  }
}

export function requireSameRuntime(before: Identity, now: Identity): void {
  const essentials = ({ model, runtime, placement }: Identity): Record<string, unknown> => ({
    model: model.digest ?? model.ref,
    // A server may quantise a checkpoint as it loads it, which leaves the digest as it is.
    quantisation: model.quantization,
    "runtime's binary": runtime.digest,
    "runtime's version": runtime.version,
    "runtime's back end": runtime.backend,
    'number of threads': runtime.threads,
    'number of slots': runtime.slots,
    context: runtime.context,
    'type of the KV cache': runtime.kv_type,
    'use of flash attention': runtime.flash_attention,
    'batch size': runtime.batch,
    drafting: runtime.draft && { kind: runtime.draft.kind, window: runtime.draft.window },
    device: placement.device,
    // To the percent, which is where comparisons tell two runs apart.
    'share on the GPU': placement.gpu_share === null ? null : percent(placement.gpu_share, 0),
    // An arena's default size depends on the free memory, so only whether there is one must stay the same.
    'streaming of experts': runtime.expert_stream !== undefined,
  });
  requireSame(essentials(before), essentials(now));
  // A new input is a file that the command has written since, so only the earlier ones are compared.
  const changed = before.inputs?.find(({ digest }) => !now.inputs?.some((input) => input.digest === digest));
  if (changed)
    throw changedMidway(
      `An input (${changed.role}) no longer has the digest ${changed.digest}; the journal has its path.`,
    );
}

export function requireSameHost(before: HostSnapshot, now: HostSnapshot): void {
  const essentials = ({ cpu, gpu, memory, os, harness }: HostSnapshot): Record<string, unknown> => ({
    "host's CPU": [cpu.brand.value, cpu.logical_cores.value, cpu.quota_cores.value],
    "host's GPU": gpu.name.value,
    // Linux reserves a few more or fewer pages at each boot.
    "host's memory, in GiB,": Math.round((memory.total_bytes.value ?? 0) / 2 ** 30),
    "host's system": [os.product, os.version, os.release],
    'version of aiglab': [harness.version, harness.git_commit.value],
  });
  requireSame(essentials(before), essentials(now));
}

/** A text that stays the same while one process serves, or undefined where nothing can show that. */
export async function servingProcessOf(
  { target: { pid }, attach }: Watch,
  system: System,
): Promise<string | undefined> {
  // A command starts afresh for every request, so resuming changes nothing about it.
  if (attach) return 'one for each request';
  const started = pid === null ? null : await platformOf(system).inspector.startTime(pid);
  return started === null ? undefined : `${pid} ${started}`;
}
