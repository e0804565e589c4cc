import type { Identity, ModelIdentity, ModelSource } from '../generated/identity.ts';
import type { Settings } from '../generated/settings.ts';
import type { NameFilter } from './names.ts';

/** A checkpoint may have been found in the Hugging Face cache without the user naming it, and may be a private one. */
const isCheckpoint = ({ file, converted }: ModelSource): boolean => file === null && !converted;

function publicSource(
  source: ModelSource | null,
  { text, model }: NameFilter,
  { publish }: Settings,
): ModelSource | null {
  if (source && isCheckpoint(source) && !publish?.includes('model') && model(source.repository) === null) return null;
  const [repository, revision] = [text(source?.repository ?? null), text(source?.revision ?? null)];
  if (!source || repository === null || revision === null) return null;
  // The file is one of that repository's, so its name is no more private than the repository's own.
  return { repository, revision, file: source.file, converted: source.converted };
}

/** A name that the lab pulled from the hub is known to be a repository's, and no path. */
export function publicModelNames(
  { ref, name, source }: ModelIdentity,
  names: NameFilter,
  { publish }: Settings,
): Pick<ModelIdentity, 'ref' | 'name'> {
  if (publish?.includes('model')) return { ref, name };
  const filtered = (own: string | null): string | null =>
    own === source?.repository && !isCheckpoint(source) ? names.text(own) : names.model(own);
  return { ref: filtered(ref), name: filtered(name) };
}

export function publicModel(model: ModelIdentity, names: NameFilter, settings: Settings): ModelIdentity {
  const { text } = names;
  const { recipe } = model;
  return {
    ...publicModelNames(model, names, settings),
    family: text(model.family),
    parameter_size: text(model.parameter_size),
    quantization: text(model.quantization),
    size_bytes: model.size_bytes,
    digest: model.digest,
    synthetic: model.synthetic,
    source: publicSource(model.source, names, settings),
    // The lab wrote all of it but the version, which its schema keeps from being a path or an address.
    ...(recipe && { recipe }),
  };
}

/** Any string in an identity may have come from a runtime or a model file, so each goes through the filter. */
export function publicIdentity(
  { runtime, model, placement, metrics, inputs }: Identity,
  names: NameFilter,
  settings: Settings,
): Identity {
  const { text } = names;
  return {
    runtime: {
      id: runtime.id,
      name: text(runtime.name),
      version: text(runtime.version),
      digest: runtime.digest,
      compiler: text(runtime.compiler),
      slots: runtime.slots,
      context: runtime.context,
      threads: runtime.threads,
      backend: text(runtime.backend),
      kv_type: text(runtime.kv_type),
      flash_attention: runtime.flash_attention,
      batch: runtime.batch,
      draft: runtime.draft && { ...runtime.draft, kind: text(runtime.draft.kind) ?? 'other' },
      planned_bytes: runtime.planned_bytes,
      ...(runtime.expert_stream && { expert_stream: runtime.expert_stream }),
      ...(runtime.shares_process && { shares_process: true }),
      ...(runtime.unsent_fields && { unsent_fields: runtime.unsent_fields }),
      ...(runtime.drops_tools && { drops_tools: true }),
    },
    model: publicModel(model, names, settings),
    placement: {
      where: placement.where,
      declared_host: placement.declared_host,
      round_trip_ms: placement.round_trip_ms,
      device: placement.device,
      gpu_share: placement.gpu_share,
      gpus: placement.gpus.flatMap((name) => text(name) ?? []),
    },
    ...(metrics && { metrics }),
    ...(inputs && { inputs }),
  };
}
