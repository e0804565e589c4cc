import type { Observed } from '../base/progress.ts';
import type { Quality } from '../record/generated/quality.ts';

/** A name as `--model` takes it, alone or with what `--quant` would be. */
export type ModelChoice = string | { model: string; quant?: string };

export interface QualityOptions extends Observed {
  /** What the models are held against: as a rule, the F16 weights that they were made from. */
  reference: ModelChoice;
  /** A file of your own, in place of the bundled corpus. Only its digest is published. */
  text?: string;
  /** The most tokens in one window; 512 by default. */
  context?: number;
  /** The most tokens to score; 16,384 by default. */
  tokens?: number;
  threads?: number;
  /** `model` publishes a name that would be withheld since it may be private. */
  publish?: readonly string[];
  /** Where `extracts/` goes; the working directory by default. */
  out?: string;
}

export interface QualityResult {
  /** The content of `quality.json`. Its `analysis.results` are in the order of the models. */
  quality: Quality;
  /** Public: `<out>/extracts/<id>`. */
  folder: string;
  /** What a reader must know, and why any figure is null. */
  notes: string[];
}
