import type { Cell } from '../measure/plan/plan.ts';
import type { ModelInfo } from '../models/inspect.ts';
import { type OpenOptions, RequestFailure, type Runtime } from '../runtimes/runtime.ts';
import { estimateCharacters } from '../workloads/filler/fit.ts';
import { prose } from '../workloads/filler/prose.ts';

/** How fast a configuration was in a short request. It only serves the estimate, and is never recorded. */
export interface Pace {
  startSeconds: number;
  secondsPerPromptToken: number;
  secondsPerOutputToken: number;
  /** The context at which attention costs as much as the weights do. */
  doublingContext: number;
}

const TRIAL = { promptTokens: 128, outputTokens: 16 };
const LONGEST_REPEATED_MS = 10_000;
const USUAL_DOUBLING_CONTEXT = 16_384;
/** Attention works on 16-bit numbers, and so takes about this much longer for each operation than quantised weights do. */
const ATTENTION_COST = 2;
/** Sampling the host, checking the weights and writing the journal. */
const SECONDS_BETWEEN_REQUESTS = 0.1;

/** A token takes 2 operations for each parameter, and 4 × layers × width for each token before it. */
function doublingContextOf(model: ModelInfo | undefined): number {
  if (!model?.layers || !model.width) return USUAL_DOUBLING_CONTEXT;
  return model.parameters / (2 * ATTENTION_COST * model.layers * model.width);
}

async function timeRequest(
  runtime: Runtime,
  { config, signal }: OpenOptions,
  model: ModelInfo | undefined,
  startSeconds: number,
): Promise<Pace | undefined> {
  // A text of its own, since a server that keeps running may have cached an earlier bench's.
  const notes = prose(`trial ${Math.random()}`, estimateCharacters(TRIAL.promptTokens));
  const request = {
    messages: [{ role: 'user' as const, content: `${notes}\n\nWrite a long story about this town.` }],
    maxOutputTokens: TRIAL.outputTokens,
    fixedLength: true,
    sampling: config.sampling,
    think: config.think,
    reusePrefix: false,
  };
  const limit = AbortSignal.timeout(config.timeout_s * 1000);
  const sentAt = performance.now();
  let firstAt: number | undefined;
  try {
    for await (const event of runtime.generate(request, signal ? AbortSignal.any([signal, limit]) : limit)) {
      if (event.type === 'chunk') firstAt ??= event.at;
      if (event.type === 'chunks') firstAt ??= event.chunks[0]?.at;
      if (event.type !== 'done' || firstAt === undefined) continue;
      const { prompt_tokens: read, completion_tokens: written } = event.usage;
      return {
        startSeconds,
        secondsPerPromptToken: (firstAt - sentAt) / 1000 / (read || TRIAL.promptTokens),
        secondsPerOutputToken: (performance.now() - firstAt) / 1000 / Math.max(1, (written ?? TRIAL.outputTokens) - 1),
        doublingContext: doublingContextOf(model),
      };
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (!(error instanceof RequestFailure) && !limit.aborted) throw error;
  }
  return undefined;
}

/**
 * A first request also pages the weights in, so a second follows if it costs little, and the better times count.
 * Undefined if a request fails, which the measured ones will then show.
 */
export async function tryPace(...trial: Parameters<typeof timeRequest>): Promise<Pace | undefined> {
  const from = performance.now();
  const first = await timeRequest(...trial);
  const second = first && performance.now() - from < LONGEST_REPEATED_MS ? await timeRequest(...trial) : undefined;
  if (!first || !second) return first;
  return {
    ...first,
    secondsPerPromptToken: Math.min(first.secondsPerPromptToken, second.secondsPerPromptToken),
    secondsPerOutputToken: Math.min(first.secondsPerOutputToken, second.secondsPerOutputToken),
  };
}

/** The seconds that one repetition of a cell will take. */
export function secondsPerRepetition({ config, tasks }: Cell, pace: Pace): number {
  const prompt = (config.depth ?? 0) + (tasks[0]?.size?.tokens ?? 0);
  // A prompt's average token has half of the prompt before it.
  const reading = prompt * pace.secondsPerPromptToken * (1 + prompt / 2 / pace.doublingContext);
  const writing = config.max_output_tokens * pace.secondsPerOutputToken * (1 + prompt / pace.doublingContext);
  return reading + writing + SECONDS_BETWEEN_REQUESTS + config.cooldown_s;
}
