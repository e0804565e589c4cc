import { existsSync } from 'node:fs';
import { exitCodeOf } from '../../analysis/status.ts';
import { checkedSettings } from '../../bench/options.ts';
import { dryOutline } from '../../bench/outline.ts';
import { planBench } from '../../bench/plan.ts';
import { type BenchSettings, bench } from '../../library/index.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { printNotice } from '../progress.ts';
import { benchFooter, outlineLines } from '../views/bench.ts';
import { type ComparisonFormat, comparisonView } from '../views/comparison.ts';
import { withheldLines } from '../views/withheld.ts';

interface BenchFlags
  extends Pick<BenchSettings, 'reference' | 'threads' | 'repetitions' | 'url' | 'cooldown' | 'timeout' | 'publish'> {
  model: string[];
  quant?: string[];
  runtime?: string[];
  depth?: number[];
  powerMeter?: string;
  label?: Record<string, string>;
  out: string;
  format: ComparisonFormat | 'json';
  dryRun?: boolean;
  resume?: boolean;
}

export async function benchCommand(flags: BenchFlags, context: CommandContext): Promise<CommandResult> {
  const { model, quant, runtime, depth, powerMeter, label, out, format, dryRun, resume, ...others } = flags;
  const settings = {
    ...others,
    // Commas part models as they do the other lists, unless a path has one.
    models: model.flatMap((own) => (existsSync(own) ? own : own.split(',').filter(Boolean))),
    quants: quant,
    runtimes: runtime,
    depths: depth,
    power_meter: powerMeter,
    labels: label,
  };
  if (dryRun) {
    const outline = await dryOutline(await planBench(checkedSettings(settings)));
    return { json: outline, text: outlineLines(outline, { isDry: true, reference: flags.reference }).join('\n') };
  }
  const result = await bench(settings, {
    ...context,
    out,
    resume,
    onOutline: (outline) => printNotice(outlineLines(outline, { reference: flags.reference })),
  });
  const { status, outline, comparison, folder, runFolder, qualityFolders, errors } = result;
  const { configurations, choices, axes, notes } = comparison;
  const footer = [...(await withheldLines(runFolder, '--publish model')), ...benchFooter(result)];
  // Markdown and CSV are for posting, so they hold no path.
  if (format === 'markdown' || format === 'csv') printNotice(footer);
  return {
    exitCode: exitCodeOf(status),
    json: {
      ...{ status, suite: outline.suite, configurations, choices, axes, notes },
      ...{ cannot_run: outline.cannot_run, estimated_s: outline.estimated_s, errors },
      ...{ run_dir: runFolder, extract_dir: folder, quality_dirs: qualityFolders },
    },
    text: format === 'json' ? '' : comparisonView(comparison, format, { view: 'configurations', footer }),
  };
}
