import { existsSync } from 'node:fs';
import { LabError } from '../../base/errors.ts';
import { platformOf } from '../../host/platforms.ts';
import { listCachedModels } from '../../models/cache.ts';
import type { Identity } from '../../record/generated/identity.ts';
import type { RuntimeId } from '../../record/generated/settings.ts';
import { isUnquantized } from '../../record/quantization.ts';
import { UNKNOWN_PLACEMENT, UNKNOWN_RUNTIME } from '../runtime.ts';
import { servedWeightsAt, UNKNOWN_MODEL, type Weights } from '../weights.ts';
import type { Connection, ServedModel, ServerSetup } from './contract.ts';
import type { Observation } from './observe.ts';
import { deviceOfProcesses, deviceOfShare } from './placement.ts';
import { declaredWeights } from './requested-weights.ts';

/** The first complete observation, which gives the run's identity. Later ones are checked against it. */
export interface Baseline extends Observation {
  /** The weights that the process has, where the lab can read them. */
  loaded: Weights | undefined;
  identity: Identity;
}

/** A server that the lab is connected to, with the model that it measures there. */
export interface Server extends Connection {
  served: ServedModel;
  link: Pick<Identity['placement'], 'declared_host' | 'round_trip_ms'>;
}

function withoutNulls<T extends object>(facts: T | undefined): Partial<T> {
  return Object.fromEntries(Object.entries(facts ?? {}).filter(([, value]) => (value ?? null) !== null)) as Partial<T>;
}

async function loadedWeights({ location }: Observation, server: Server): Promise<Weights | undefined> {
  const path = location.modelProcess?.path;
  if (!path) return undefined;
  const weights = await servedWeightsAt(path, server).catch((error) => {
    if (!(error instanceof LabError)) throw error;
  });
  if (!weights) return undefined;
  if (weights.file.shards) return weights;
  // A server that was started on a pulled model is measured under that model's name and digest.
  const pulled = (await listCachedModels()).find((model) => model.path === weights.file.path);
  const stated = server.served.model.digest?.slice('sha256:'.length);
  const { source = null, recordedSha256 = stated ?? null, recipe } = pulled ?? {};
  return {
    ...weights,
    file: { ...weights.file, recordedSha256 },
    identity: { ...weights.identity, ref: source?.repository ?? null, source, ...(recipe && { recipe }) },
  };
}

async function setupOf(
  { status, location }: Observation,
  weightBytes: number | null,
  server: Server,
): Promise<ServerSetup> {
  const { served, system, launched } = server;
  const { pid, modelProcess, target } = location;
  const stated = withoutNulls(deviceOfShare(status.gpuShare));
  if (pid === null) return stated;
  const { inspector } = platformOf(system);
  const startup = {
    commandLine: (await inspector.commandLine(pid)) ?? [],
    environment: await inspector.environment(pid),
    log: launched?.log() ?? '',
    hasFile: async (path: string) => existsSync((await inspector.reach(pid, path)) ?? ''),
  };
  // An unknown server may map the weights in one process and compute in another.
  const workers = served.program ? [pid] : [pid, ...(target.ownPids ?? [])];
  // Windows shows no open files, so there the whole family of an unknown server stands for the model's process.
  const hasModel = modelProcess || (system.platform === 'win32' && !served.program);
  const shown = hasModel ? await deviceOfProcesses([...new Set(workers)], weightBytes, system) : {};
  const { mayBeSplit, ...own } = withoutNulls(await served.setup?.(startup));
  return { ...(mayBeSplit && shown.device === 'gpu' ? {} : shown), ...own, ...stated };
}

/** The identity of a run that another model answered: nothing that was found belongs to the one that was named. */
export function withoutSubject({ runtime, placement }: Identity, { served }: Server): Identity {
  return {
    runtime,
    model: { ...UNKNOWN_MODEL, ref: served.model.ref ?? null },
    placement: { ...UNKNOWN_PLACEMENT, round_trip_ms: placement.round_trip_ms },
  };
}

export async function baselineOf(observation: Observation, server: Server): Promise<Baseline> {
  const { settings, served, launched, link } = server;
  const loaded = await loadedWeights(observation, server);
  const requested = declaredWeights(observation, server);
  const digest = loaded?.identity.digest ?? served.model.digest ?? requested?.identity.digest;
  const descriptions = [
    served.model,
    ...[loaded, requested].map((weights) => weights?.identity).filter((model) => model?.digest === digest),
  ];
  const model = Object.assign({ ...UNKNOWN_MODEL }, ...descriptions.map(withoutNulls));
  if (served.quantizedAs && isUnquantized(model)) model.quantization = served.quantizedAs;
  const found = await setupOf(observation, model.size_bytes, server);
  const { device = null, gpu_share = null, gpus = [], ...setup } = found;
  const where = link.declared_host ? 'declared' : observation.location.pid === null ? 'unknown' : 'local';
  const identity: Identity = {
    runtime: {
      ...UNKNOWN_RUNTIME,
      id: settings.runtime as RuntimeId,
      digest: launched?.digest ?? null,
      context: observation.status.context,
      ...setup,
      ...withoutNulls(served.runtime),
    },
    model,
    placement: { where, ...link, device, gpu_share, gpus: device === 'cpu' ? [] : gpus },
  };
  return { ...observation, loaded, identity };
}
