// Runs the models over the windows, one model at a time, and keeps sums for each document.
import { join } from 'node:path';
import { sumSimple as sum } from 'simple-statistics';
import { TAIL_QUANTILE } from '../analysis/quality/figures.ts';
import { binOf, histogramOf, locate } from '../analysis/quality/histogram.ts';
import { LabError, withSubject } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import type { Candidate } from '../record/generated/quality.ts';
import { openNativeScorer } from '../runtimes/native/scorer.ts';
import type { Scorer, ScorerOptions, TokenScore } from '../runtimes/scorer.ts';
import { inTemporaryFolder } from '../seal/temporary.ts';
import { type Model, requireUnchanged } from './models.ts';
import type { Windows } from './windows.ts';

export type CandidateSums = Omit<Candidate, 'model'>;

export interface Scored {
  engine: Scorer['runtime'];
  /** The reference's, for each document. */
  surprisal: number[];
  candidates: CandidateSums[];
}

type Options = Observed & { threads?: number };

const ONLY_THE_ENGINE = 'Only the bundled engine scores models, so leave this one out. llama-perplexity can score it.';

/** The engine's logits have about seven digits. */
const rounded = (value: number): number => Number(value.toPrecision(7));

function roundedUp(value: number): number {
  const near = Number(value.toPrecision(3));
  return near >= value ? near : Number((near + 10 ** (Math.floor(Math.log10(near)) - 2)).toPrecision(3));
}

function surprisalOf(documents: TokenScore[][]): number[] {
  return documents.map((scores) => rounded(Math.abs(sum(scores.map(({ logprob }) => logprob)))));
}

export function sumsOf(documents: TokenScore[][]): CandidateSums {
  const divergences = documents.map((scores) => scores.map(({ kl }) => kl as number));
  const histogram = histogramOf(divergences.flat());
  const { bin: tail } = locate(histogram, TAIL_QUANTILE);
  return {
    surprisal: surprisalOf(documents),
    kl: divergences.map((own) => rounded(sum(own))),
    same_top: documents.map((scores) => scores.filter((own) => own.topToken === own.referenceToken).length),
    in_tail: divergences.map((own) => own.filter((kl) => binOf(kl) >= tail).length),
    kl_histogram: histogram,
    kl_max: roundedUp(divergences.flat().reduce((most, kl) => Math.max(most, kl), 0)),
  };
}

async function withScorer<T>(
  model: Model,
  options: Omit<ScorerOptions, 'model'>,
  work: (scorer: Scorer) => Promise<T>,
): Promise<T> {
  try {
    const scorer = await openNativeScorer({ ...options, model: model.file.path });
    return await work(scorer).finally(scorer.close);
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    const own = error.code === 'unsupported_model' ? new LabError(error.code, error.message, ONLY_THE_ENGINE) : error;
    throw own.message.includes(model.file.path) ? own : withSubject(own, model.name);
  }
}

/** The reference runs once. It leaves its final states in a file, from which each candidate's engine restores its logits. */
export function scoreModels(
  reference: Model,
  candidates: Model[],
  { units }: Windows,
  options: Options,
): Promise<Scored> {
  const { signal, onProgress } = options;
  const lengths = units.flatMap(({ windows }) => windows.map(({ tokens }) => tokens.length));
  const settings = { ...options, context: lengths.reduce((most, length) => Math.max(most, length), 16) };
  const distinct = candidates.filter(
    (own, at) => at === candidates.findIndex(({ file }) => file.sha256 === own.file.sha256),
  );
  const total = sum(lengths) * (1 + distinct.length);
  let done = 0;

  async function scoreAll(scorer: Scorer, { name }: Model): Promise<TokenScore[][]> {
    const documents: TokenScore[][] = [];
    for (const { windows } of units) {
      const scores: TokenScore[][] = [];
      for (const window of windows) {
        onProgress?.({ step: `Scoring ${name}`, done, total });
        scores.push(await scorer.score(window, signal));
        done += window.tokens.length;
      }
      documents.push(scores.flat());
    }
    return documents;
  }

  return inTemporaryFolder(async (folder) => {
    // A file that the engine cannot run must show now, and not after an hour on the others.
    for (const model of distinct) await withScorer(model, settings, async () => {});
    const keptIn = join(folder, 'states');
    const first = await withScorer(reference, { ...settings, keepIn: keptIn }, async (scorer) => ({
      engine: scorer.runtime,
      surprisal: surprisalOf(await scoreAll(scorer, reference)),
    }));
    const against = { ...settings, reference: { model: reference.file.path, keptIn } };
    const byDigest = new Map<string, CandidateSums>();
    for (const model of distinct)
      byDigest.set(model.file.sha256, sumsOf(await withScorer(model, against, (own) => scoreAll(own, model))));
    for (const model of [reference, ...distinct]) await requireUnchanged(model);
    return { ...first, candidates: candidates.map(({ file }) => byDigest.get(file.sha256) as CandidateSums) };
  });
}
