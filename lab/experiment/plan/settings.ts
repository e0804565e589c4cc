import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isPlainlyPath } from '../../models/hub/reference.ts';
import type { ExperimentDefinition } from '../../record/generated/experiment-definition.ts';
import type { DeclaredMetric, Settings } from '../../record/generated/settings.ts';
import validateSettings from '../../record/generated/settings.validate.js';
import { adapterOf, settingsOf } from '../../runtimes/registry.ts';

const MERGED_KEYS = ['env', 'labels', 'metrics'] as const;

type MetricEntry = Partial<DeclaredMetric> & { margin?: number };

/** `metrics` at the top of a file, in one form: a list names metrics, and a bare number is a margin. */
export function metricEntries({ metrics = {} }: ExperimentDefinition): [id: string, entry: MetricEntry][] {
  if (Array.isArray(metrics)) return metrics.map((id) => [id, {}]);
  return Object.entries(metrics).map(([id, own]) => [id, typeof own === 'number' ? { margin: own } : own]);
}

/** The keys at the top of a valid definition that are settings of a run, and not the experiment's own. */
export function sharedSettings(definition: ExperimentDefinition): Settings {
  const declared = metricEntries(definition).flatMap(([id, { margin, ...own }]) => (own.pattern ? [[id, own]] : []));
  const { metrics, ...rest } = definition;
  const given = { ...rest, ...(declared.length > 0 && { metrics: Object.fromEntries(declared) }) };
  return Object.fromEntries(Object.entries(given).filter(([key, value]) => validateSettings({ [key]: value })));
}

/** Later layers replace earlier ones, but add to their variables, labels and metrics. */
export function layered(layers: readonly Settings[]): Settings {
  const settings: Settings = Object.assign({}, ...layers);
  for (const key of MERGED_KEYS)
    if (settings[key]) settings[key] = Object.assign({}, ...layers.map((layer) => layer[key]));
  return settings;
}

/** A cell's settings without those that it only shares with other cells. */
export function withoutIdleSettings(settings: Settings): Settings {
  const adapter = adapterOf(settings.runtime);
  const { launch, ...others } = settings;
  // The lab always starts a runtime that is no server, so `launch: true` asks nothing new of it.
  const own = launch && adapter && !adapter.server ? others : settings;
  return adapter?.withoutIdleSettings?.(own) ?? own;
}

/**
 * Paths in an experiment are relative to its file, and a command runs in that file's folder. For a ref, the command
 * and its artifacts are those of its worktree, at `programFolder`.
 */
export function anchored(settings: Settings, folder: string, programFolder = folder): Settings {
  // A name without a folder, such as llama3.2, is a server's unless a file here has it.
  const isPath = (name: string): boolean =>
    (/[/\\]/.test(name) && isPlainlyPath(name)) || existsSync(resolve(folder, name));
  const own = settingsOf(adapterOf(settings.runtime));
  const entries = Object.entries(settings).map(([key, value]) => {
    const kind = key === 'model' ? 'path or name' : own.get(key as keyof Settings)?.kind;
    if (kind !== 'path' && !(kind === 'path or name' && isPath(value))) return [key, value];
    const base = key === 'artifacts' ? programFolder : folder;
    return [key, Array.isArray(value) ? value.map((path) => resolve(base, path)) : resolve(base, value)];
  });
  return {
    ...Object.fromEntries(entries),
    ...(settings.command && { cwd: resolve(programFolder, settings.cwd ?? '.') }),
  };
}

export function repetitionsAtDepth(
  { repetitions_at_depth: table = {} }: ExperimentDefinition,
  depth = 0,
): number | undefined {
  // Keys that are whole numbers come in rising order.
  return Object.entries(table).findLast(([from]) => Number(from) <= depth)?.[1];
}
