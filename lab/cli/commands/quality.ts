import { type QualityOptions, type QualityResult, quality } from '../../library/index.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { commandLine } from '../command-line.ts';
import { labelled } from '../views/labelled.ts';
import { qualityView } from '../views/quality.ts';

interface QualityFlags extends Pick<QualityOptions, 'text' | 'context' | 'tokens' | 'threads' | 'out'> {
  reference: string;
  quant?: string[];
  publish?: string;
}

export function qualityJson({ quality: { id, record, analysis }, folder, notes }: QualityResult): object {
  return {
    id,
    extract_dir: folder,
    text: record.text,
    tokens: analysis.tokens,
    documents: record.documents.length,
    engine: record.engine,
    reference: { model: record.reference.model, ...analysis.reference },
    results: analysis.results.map((figures, at) => ({ model: record.candidates[at]?.model, ...figures })),
    comparisons: analysis.comparisons,
    notes,
  };
}

export async function qualityCommand(
  names: string[],
  flags: QualityFlags,
  context: CommandContext,
): Promise<CommandResult> {
  const types = flags.quant ?? [undefined];
  const models = names.flatMap((model) => types.map((quant) => ({ model, quant })));
  const result = await quality(models, { ...flags, ...context, publish: flags.publish ? [flags.publish] : [] });
  const given = models.map(({ model, quant }) => (quant ? `${model}:${quant}` : model));
  return {
    json: qualityJson(result),
    text: [
      qualityView(result.quality, given),
      '',
      ...labelled('Notes', result.notes),
      ...labelled('Public', [result.folder], { wraps: false }),
      ...labelled('Next', [commandLine('verify', result.folder)], { wraps: false }),
    ].join('\n'),
  };
}
