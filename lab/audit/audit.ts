import { type ErrorCode, LabError, requireCount } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { readGguf } from '../models/gguf/read.ts';
import { inspectModel } from '../models/inspect.ts';
import type { ModelFile } from '../models/resolve.ts';
import type { Sampling } from '../record/generated/config.ts';
import { Missing, type Original } from '../reproduce/original.ts';
import { doubtsAbout } from './doubts.ts';
import { evidenceOf } from './evidence.ts';
import { examine } from './examine.ts';
import { labelFaults } from './labels.ts';
import { type Replay, replayOf } from './prompts.ts';
import type { ReasonCode } from './reasons.ts';
import { openRecording, type Recording } from './recording.ts';
import type { Audit, AuditOptions, WeightsOptions } from './result.ts';
import { FEWEST_TOKENS, judge } from './verdict.ts';
import { digestOf, weightsFor } from './weights.ts';

const DEFAULT_TOKENS = 3000;
const CANNOT_RUN: readonly ErrorCode[] = ['unsupported_model', 'out_of_memory'];

export function unscored({ extract }: Original, code: ReasonCode, message: string): Audit {
  return {
    run_id: extract.run_id,
    verdict: 'inconclusive',
    reasons: [{ code, message }],
    claimed_digest: extract.artifact_digest,
    weights: null,
    evidence: null,
    scorer: null,
  };
}

function isGreedy({ temperature, top_k, repeat_penalty, presence_penalty, frequency_penalty }: Sampling): boolean {
  return (temperature === 0 || top_k === 1) && repeat_penalty === 1 && !presence_penalty && !frequency_penalty;
}

function isCheckpoint({ identity: { model, runtime } }: Recording): boolean {
  return model.source ? model.source.file === null && !model.source.converted : runtime.id === 'mlx';
}

async function auditWith(file: ModelFile, recording: Recording, replay: Replay, options: AuditOptions): Promise<Audit> {
  const { tokens = DEFAULT_TOKENS, threads, signal, onProgress } = options;
  const [model, stated, digest] = [await inspectModel(file.path), recording.identity.model, digestOf(file)];
  const examined = await examine({ recording, replay, model }, { tokens, threads, signal, onProgress });
  const evidence = evidenceOf(examined);
  const chatTemplate = (await readGguf(file.path)).metadata.string('tokenizer.chat_template') ?? '';
  return {
    run_id: recording.original.extract.run_id,
    ...judge(evidence, {
      skipped: examined.skipped,
      doubts: doubtsAbout(recording, examined, { chatTemplate, architecture: model.architecture }),
      labelFaults: stated.digest === digest ? labelFaults(stated, model) : [],
    }),
    claimed_digest: stated.digest,
    weights: {
      digest,
      name: model.name,
      quantization: model.quantization,
      parameter_size: model.parameterSize,
      bits_per_weight: model.bitsPerWeight,
    },
    evidence,
    scorer: examined.scorer,
  };
}

/** Whatever rules a verdict out is found before any weights are fetched. */
export async function auditRecording(
  original: Original,
  recording: Recording | undefined,
  options: AuditOptions & WeightsOptions,
): Promise<Audit | Missing> {
  const stop = (code: ReasonCode, message: string): Audit => unscored(original, code, message);
  if (!recording) {
    return stop(
      'no_tokens',
      'It was published without its tokens. Audit its private run, or measure with --publish tokens.',
    );
  }
  const { config, workload } = recording;
  if (!isGreedy(config.sampling)) {
    return stop('sampled', 'Its tokens were sampled or penalised. Only a run with --sampling greedy can be audited.');
  }
  if (workload instanceof Missing) return stop('no_workload', workload.what);
  if (options.model === undefined && isCheckpoint(recording)) {
    const remedy = 'To hold its tokens against a GGUF of them, give --model, --quant F16 and --allow-other-weights.';
    return stop(
      'cannot_run',
      `Its weights are a safetensors checkpoint, and the engine runs only GGUF files. ${remedy}`,
    );
  }
  const replay = await replayOf(workload, config);
  try {
    const file = await weightsFor(recording, options);
    return file instanceof Missing ? file : await auditWith(file, recording, replay, options);
  } catch (error) {
    if (!(error instanceof LabError && CANNOT_RUN.includes(error.code))) throw error;
    return stop('cannot_run', `The engine cannot run its weights: ${error.message}`);
  }
}

/** Says whether the weights that a result names wrote the tokens that it recorded. */
export async function audit(path: string, options: AuditOptions = {}): Promise<Audit> {
  const { signal, onProgress } = options;
  requireCount('--tokens', options.tokens, FEWEST_TOKENS, LIMITS.auditTokens);
  requireCount('--threads', options.threads, 1, 1024);
  const { original, recording } = await openRecording(path, { signal, onProgress });
  const result = await auditRecording(original, recording, options);
  if (result instanceof Missing) throw new LabError('bad_usage', result.what, result.remedy);
  return result;
}
