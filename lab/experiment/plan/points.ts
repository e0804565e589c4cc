import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { LIMITS } from '../../base/limits.ts';
import type { YamlFile } from '../../files/yaml.ts';
import { modelAtHand } from '../../models/at-hand.ts';
import type { NameFilter } from '../../record/allowlist/names.ts';
import type { Axes } from '../../record/generated/experiment.ts';
import type { ExperimentDefinition } from '../../record/generated/experiment-definition.ts';
import type { Settings } from '../../record/generated/settings.ts';
import { adapterOf } from '../../runtimes/registry.ts';

/** One combination of the matrix's values. */
export interface Point {
  settings: Settings;
  axes: Axes;
}

const PUBLIC_TEXT_AXES = new Set(['runtime', 'sampling', 'think', 'quant', 'preset', 'model']);

/** A file's path is private, so it goes by the name in its header, which its extract publishes too. */
async function fileName(path: string, names: NameFilter): Promise<string | null> {
  const { name = null, quantization } = (await modelAtHand(path)) ?? {};
  return names.model(name) && [name, quantization].filter(Boolean).join(' ');
}

/** A name that every variant takes from the hub is no path. A server's name for its model may be one. */
async function modelName(
  name: string,
  definition: ExperimentDefinition,
  folder: string,
  names: NameFilter,
): Promise<string | null> {
  if (existsSync(resolve(folder, name))) return fileName(resolve(folder, name), names);
  const { variants = { only: {} }, matrix = {} } = definition;
  const all = Object.values(variants).map((own) => ({ ...definition, ...own }));
  if (all.every(({ publish }) => publish?.includes('model'))) return name;
  const isPulled = all.every(({ runtime, launch }) =>
    (matrix.runtime ?? [runtime]).every((id) => launch || adapterOf(id)?.namesModelByRepository),
  );
  return isPulled ? names.text(name) : names.model(name);
}

/** Two files may bear one name. */
export function numberedWhereAlike(names: readonly (string | null)[]): (string | null)[] {
  return names.map((name, at) =>
    name === null || names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${at + 1})`,
  );
}

/** Axes are published, so paths, addresses, commands and process ids are replaced by a numbered label. */
function labelOf(
  axis: string,
  value: unknown,
  position: number,
  nameOf: (name: string) => string | null,
): Axes[string] {
  if (typeof value === 'boolean' || (typeof value === 'number' && axis !== 'pid')) return value;
  return (typeof value === 'string' && PUBLIC_TEXT_AXES.has(axis) ? nameOf(value) : null) ?? `${axis}-${position + 1}`;
}

/** Every combination, with the last axis changing fastest. A matrix that is too large is refused before it is built. */
export async function pointsOf(
  yaml: YamlFile<ExperimentDefinition>,
  folder: string,
  names: NameFilter,
): Promise<Point[]> {
  const axes: [string, unknown[]][] = Object.entries(yaml.value.matrix ?? {});
  const variants = Object.keys(yaml.value.variants ?? { only: {} }).length;
  const cells = axes.reduce((product, [, values]) => product * values.length, variants);
  if (cells > LIMITS.cells) {
    throw yaml.errorAt(
      [axes.length > 0 ? 'matrix' : 'variants'],
      `makes ${cells} cells, and the limit is ${LIMITS.cells}`,
      'Drop values, or split the experiment into several files.',
    );
  }
  const models = yaml.value.matrix?.model ?? [];
  const modelNames: (string | null)[] = [];
  for (const model of models) modelNames.push(await modelName(model, yaml.value, folder, names));
  const distinct = numberedWhereAlike(modelNames);
  const nameOn = (axis: string): ((name: string) => string | null) =>
    axis === 'model' ? (name) => distinct[models.indexOf(name)] ?? null : names.text;
  return axes.reduce<Point[]>(
    (points, [axis, values]) =>
      points.flatMap((point) =>
        values.map((value, position) => ({
          settings: { ...point.settings, [axis]: value },
          axes: { ...point.axes, [axis]: labelOf(axis, value, position, nameOn(axis)) },
        })),
      ),
    [{ settings: {}, axes: {} }],
  );
}
