import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { METRICS } from '../analysis/metrics.ts';
import { DEFAULT_MARGIN } from '../analysis/verdict.ts';
import { LabError } from '../base/errors.ts';
import { axesNotInterleaved, sweepOrder } from '../experiment/plan/order.ts';
import type { ExperimentPlan } from '../experiment/plan/plan.ts';
import { numberedWhereAlike } from '../experiment/plan/points.ts';
import { resolveCell } from '../measure/plan/cell.ts';
import { numbered } from '../measure/plan/plan.ts';
import { modelAtHand } from '../models/at-hand.ts';
import { isPlainlyPath, parseHubReference } from '../models/hub/reference.ts';
import { type NameFilter, nameFilter, privateWords } from '../record/allowlist/names.ts';
import type { BuiltInRuntime, Settings } from '../record/generated/settings.ts';
import { depthText } from '../report/numbers.ts';
import { installedRuntimes } from '../runtimes/installed.ts';
import { TOOLCHAIN_REMEDY } from '../runtimes/native/engine/toolchain.ts';
import { adapterOf } from '../runtimes/registry.ts';
import { loadWorkload } from '../workloads/load.ts';
import { SUITE } from '../workloads/suite.ts';
import type { CheckedSettings, SharedSettings } from './options.ts';

/** The name of a bench's folders, and the id of its experiment. */
const BENCH_ID = 'bench';

const isGgufName = (name: string): boolean => /\.gguf$/i.test(name);

function holdsGgufs(path: string): boolean {
  try {
    return readdirSync(path).some(isGgufName);
  } catch {
    return false;
  }
}

/** What a `--model` means. A `served` name is one that only a running server knows, such as qwen2.5:7b. */
export function kindOf(model: string): 'gguf' | 'folder' | 'hub' | 'served' {
  if (existsSync(resolve(model, 'config.json'))) return 'folder';
  if (!isGgufName(model) && !/[/\\]/.test(model)) return 'served';
  return existsSync(model) || isPlainlyPath(model) ? 'gguf' : 'hub';
}

interface Model {
  ref: string;
  kind: ReturnType<typeof kindOf>;
  /** Public, as is the quantisation that the file or the name states. */
  name: string | null;
  quant: string | null;
}

async function modelOf(given: string, { url, publish }: SharedSettings, names: NameFilter): Promise<Model> {
  const kind = url === undefined ? kindOf(given) : 'served';
  if (url === undefined && kind !== 'folder' && holdsGgufs(given))
    throw new LabError(
      'model_not_found',
      `${given} is a folder of GGUF files.`,
      `Name those to measure, or all of them: --model ${join(given, '*.gguf')}`,
    );
  // Even when names are to be published, a path is no name for a row.
  const publicName = publish?.includes('model') ? names.text : names.model;
  if (kind === 'served') return { ref: given, kind, name: publicName(given), quant: null };
  if (kind === 'hub') {
    const { repository, file, quant = null } = parseHubReference(given);
    const name = names.text(repository) && (file?.replace(/\.gguf$/i, '') ?? repository).split('/').at(-1);
    return { ref: given, kind, name: names.text(name ?? null), quant: names.text(quant) };
  }
  if (!existsSync(given))
    throw new LabError(
      'model_not_found',
      `There is no file or folder ${given}.`,
      'Check the path, or name a model on Hugging Face as ORG/REPO.',
    );
  const { name = null, quantization = null } = (await modelAtHand(given)) ?? {};
  return { ref: resolve(given), kind, name: publicName(name), quant: quantization };
}

/** Of the installed runtimes, those that can load a model of this kind. */
function usualRuntimes(installed: BuiltInRuntime[], { kind, ref, quant }: Model, hasQuant: boolean): BuiltInRuntime[] {
  if (kind === 'served') return ['ollama'];
  const isGguf = kind === 'gguf' || hasQuant || quant !== null || /gguf$/i.test(ref);
  return installed.filter((id) => !isGguf || adapterOf(id)?.weights === 'gguf');
}

/** The lab starts what it can, and attaches to a server that has an address or that alone knows the model. */
function settingsOf({ ref, kind }: Model, quant: string | undefined, runtime: BuiltInRuntime): Settings {
  const { server, weights } = adapterOf(runtime) ?? {};
  return {
    runtime,
    model: ref,
    ...(quant && { quant }),
    ...(server && { launch: kind !== 'served' && weights !== undefined }),
  };
}

/** A sweep with one cell for each model, quantisation, runtime and depth, in that order. */
export async function planBench({
  models: refs,
  quants,
  runtimes,
  depths,
  shared,
}: CheckedSettings): Promise<ExperimentPlan> {
  const names = nameFilter(privateWords());
  const workload = await loadWorkload(`${SUITE.id}@${SUITE.version}`);
  const installed = runtimes.length > 0 ? [] : await installedRuntimes();
  const models: Model[] = [];
  for (const ref of refs) models.push(await modelOf(ref, shared, names));
  // Files of one model keep its name, as long as their quantisations tell them apart.
  const fullNames = models.map(({ name, quant }) => name && (quants.length > 0 ? name : `${name} ${quant}`));
  const distinct = numberedWhereAlike(fullNames);

  const cells = models.flatMap((model, at) => {
    const name =
      model.name === null
        ? `model-${at + 1}`
        : distinct[at] === fullNames[at]
          ? model.name
          : `${model.name} (${at + 1})`;
    const own = runtimes.length > 0 ? runtimes : usualRuntimes(installed, model, quants.length > 0);
    return (quants.length > 0 ? quants : [undefined]).flatMap((quant, position) =>
      own.flatMap((runtime) =>
        depths.map((depth) => {
          const shown = quant === undefined ? model.quant : (names.text(quant) ?? `quant-${position + 1}`);
          const axes = { model: name, ...(shown && { quant: shown }), runtime, depth };
          const id = `${[name, shown].filter(Boolean).join(' ')} on ${runtime} at depth ${depthText(depth)}`;
          const fewer = depth >= SUITE.deep.from && { repetitions: SUITE.deep.repetitions };
          const settings = { ...fewer, ...shared, ...settingsOf(model, quant, runtime), depth };
          return { ...resolveCell(id, settings, workload), variant: 'default', axes };
        }),
      ),
    );
  });
  const [first] = cells;
  if (!first)
    throw new LabError(
      'missing_program',
      'No runtime is installed that can load these models, and the bundled engine needs make and a C++20 compiler.',
      `${TOOLCHAIN_REMEDY} Or put llama-server or Ollama on the PATH, or name a running server with --runtime and --url.`,
    );
  const design = {
    baseline: null,
    metric: METRICS.decode_tokens_per_s.id,
    margin: DEFAULT_MARGIN,
    family: 0,
    shard: null,
  };
  return {
    seed: first.config.sampling.seed,
    cells,
    worktrees: new Map(),
    slots: numbered(sweepOrder(cells)),
    experiment: { id: BENCH_ID, design: { ...design, not_interleaved: axesNotInterleaved(cells) } },
  };
}
