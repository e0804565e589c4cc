import { inspectModel, type ModelInfo } from '../../models/inspect.ts';
import { describeRecipe } from '../../models/recipe/describe.ts';
import { type ModelFile, resolveModel } from '../../models/resolve.ts';
import { synthesizeModel } from '../../models/synth/synthesize.ts';
import { formatBytes } from '../../report/numbers.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { table } from '../table.ts';

export async function pullCommand(
  ref: string,
  { quant, imatrix }: { quant?: string; imatrix?: string },
  context: CommandContext,
): Promise<CommandResult> {
  return describe(await resolveModel(ref, { ...context, quant, imatrix, repair: true }));
}

export async function synthCommand(
  shape: string,
  options: { quant?: string; seed?: number; out: string },
  context: CommandContext,
): Promise<CommandResult> {
  const { path, sizeBytes, sha256, seed } = await synthesizeModel({ ...options, ...context, shape });
  return describe({ path, files: [path], sizeBytes, sha256, recordedSha256: null, source: null }, { shape, seed });
}

export async function inspectCommand(ref: string, context: CommandContext): Promise<CommandResult> {
  return describe(await resolveModel(ref, context));
}

async function describe(model: ModelFile, extra: object = {}): Promise<CommandResult> {
  const info = await inspectModel(model.path);
  return { json: { ...toJson(model, info), ...extra }, text: table(toRows(model, info)) };
}

function toJson(model: ModelFile, info: ModelInfo): object {
  const { path, files, sizeBytes, sha256, recordedSha256, source, recipe } = model;
  return {
    path,
    digest: `sha256:${sha256}`,
    recorded_digest: recordedSha256 && `sha256:${recordedSha256}`,
    size_bytes: sizeBytes,
    files,
    repository: source?.repository ?? null,
    revision: source?.revision ?? null,
    file: source?.file ?? null,
    converted: source?.converted ?? null,
    recipe: recipe ?? null,
    name: info.name,
    architecture: info.architecture,
    parameters: info.parameters,
    parameter_size: info.parameterSize,
    quantization: info.quantization,
    tensor_types: info.tensorTypes,
    bits_per_weight: info.bitsPerWeight,
    context_length: info.contextLength,
    vocabulary_size: info.vocabularySize,
    layers: info.layers,
    draft_layer: info.hasDraftLayer,
    width: info.width,
    heads: info.heads,
    key_value_heads: info.keyValueHeads,
    experts: info.experts,
    tokenizer: info.tokenizer,
    pre_tokenizer: info.preTokenizer,
    chat_template: info.hasChatTemplate,
    synthetic: info.synthetic,
  };
}

function toRows(model: ModelFile, info: ModelInfo): string[][] {
  const { path, files, sizeBytes, sha256, recordedSha256, source, recipe } = model;
  const list = (...parts: (string | false | null)[]): string => parts.filter(Boolean).join(', ');
  const counted = (value: number | null, label: string): string | null => (value ? `${value} ${label}` : null);
  const types = Object.entries(info.tensorTypes).map(([type, count]) => `${count} ${type}`);
  const isChanged = recordedSha256 !== null && recordedSha256 !== sha256;
  const { architecture, tokenizer, preTokenizer } = info;
  const sizes = [counted(info.layers, 'layers'), counted(info.width, 'wide'), counted(info.experts, 'experts')];
  const vocabulary = counted(info.vocabularySize, 'tokens');
  const bits = info.bitsPerWeight.toFixed(2);
  const rows = {
    Model: list(
      info.name ?? 'unnamed',
      `${info.parameterSize} parameters`,
      info.synthetic && 'synthetic (random weights)',
    ),
    Shape: list(architecture, ...sizes, info.hasDraftLayer && 'a draft layer'),
    Weights: `${info.quantization ?? 'unlabelled'}, ${bits} bits each (tensors: ${list(...types)})`,
    Context: counted(info.contextLength, 'tokens') ?? 'not stated',
    Tokenizer: list(tokenizer, preTokenizer, vocabulary, !info.hasChatTemplate && 'no chat template'),
    Source: source ? list(`${source.repository}@${source.revision}`, source.file ?? 'converted from safetensors') : '',
    Recipe: recipe ? describeRecipe(recipe) : '',
    Size: list(formatBytes(sizeBytes), files.length > 1 && `in ${files.length} parts`),
    Digest: `sha256:${sha256}`,
    Changed: isChanged ? `it was stored as sha256:${recordedSha256}; "aiglab model pull" repairs it` : '',
    Path: path,
  };
  return Object.entries(rows).filter(([, value]) => value !== '');
}
