import { isObject, type JsonObject, objectOf } from '../../files/json-object.ts';
import { brokenCheckpoint, cannotConvert } from '../checkpoint/files.ts';
import { DIGIT_PATTERN, GPT2_PATTERN, matchingPreTokenizer } from '../tokenizer/pre-tokenizers.ts';
import type { Vocabulary } from '../tokenizer/vocabulary.ts';

/** Finds the known scheme that behaves like this tokenizer.json. A GGUF stores only a scheme's name, not its rules. */
export function recogniseScheme(
  tokenizer: JsonObject,
  tokens: readonly string[],
  path: string,
  isGemma4: boolean,
): Vocabulary['scheme'] {
  const model = objectOf(tokenizer.model);
  if (model.type !== 'BPE') throw cannotConvert(`a tokenizer of type "${model.type}"`);
  const merges = mergesOf(model, path);
  const normalizers = stepsOf(tokenizer.normalizer, 'normalizers');
  const splitters = stepsOf(tokenizer.pre_tokenizer, 'pretokenizers');
  // Gemma's splits at spaces, of which its normalizer has left none.
  const steps = [
    ...normalizers,
    ...splitters.filter((step) => !(normalizers.some(marksSpaces) && splitsAtSpaces(step))),
  ];
  if (model.byte_fallback === true && steps.some(marksSpaces) && steps.every(isSentencePieceStep)) {
    const addSpacePrefix = steps.some(addsSpacePrefix);
    if (isGemma4 && !addSpacePrefix) return { kind: 'gemma4', merges: merges.map((pair) => pair.join(' ')) };
    return { kind: 'sentencepiece', scores: scoresOf(tokens, merges), addSpacePrefix };
  }
  const known = matchingPreTokenizer({
    patterns: splitters.flatMap(patternsOf),
    usesNfc: normalizers.length > 0,
    ignoreMerges: model.ignore_merges === true,
  });
  const isByteLevel = splitters.some(({ type }) => type === 'ByteLevel');
  if (known === undefined || !isByteLevel || normalizers.some(({ type }) => type !== 'NFC')) {
    throw cannotConvert(`the pre-tokenizer ${JSON.stringify(steps)}`);
  }
  return { kind: 'byte-level', preTokenizer: known.names[0], merges: merges.map((pair) => pair.join(' ')) };
}

/** The steps of one stage of the pipeline, with sequences flattened. */
export function stepsOf(stage: unknown, sequenceKey: string): JsonObject[] {
  if (!isObject(stage)) return [];
  const steps = stage[sequenceKey];
  return Array.isArray(steps) ? steps.flatMap((step) => stepsOf(step, sequenceKey)) : [stage];
}

function mergesOf({ merges }: JsonObject, path: string): string[][] {
  if (!Array.isArray(merges)) throw brokenCheckpoint(path, 'has no merges');
  return merges.map((merge) => {
    const pair = typeof merge === 'string' ? merge.split(' ') : merge;
    if (Array.isArray(pair) && pair.length === 2) return pair;
    throw brokenCheckpoint(path, `has a merge that is not a pair, ${JSON.stringify(merge)}`);
  });
}

/** The patterns at which a step splits text. An unknown step gives its JSON, so that no known pre-tokenizer matches. */
function patternsOf(step: JsonObject): string[] {
  const { Regex: pattern } = objectOf(step.pattern);
  if (step.type === 'Split' && step.behavior === 'Isolated' && typeof pattern === 'string') return [pattern];
  if (step.type === 'Digits' && step.individual_digits) return [DIGIT_PATTERN];
  if (step.type === 'ByteLevel' && !step.add_prefix_space) return step.use_regex === false ? [] : [GPT2_PATTERN];
  return [JSON.stringify(step)];
}

function marksSpaces(step: JsonObject): boolean {
  return (step.type === 'Metaspace' && step.split !== true) || (step.type === 'Replace' && step.content === '▁');
}

function splitsAtSpaces(step: JsonObject): boolean {
  return step.type === 'Split' && objectOf(step.pattern).String === ' ' && step.invert !== true;
}

function addsSpacePrefix(step: JsonObject): boolean {
  if (step.type === 'Metaspace') return step.prepend_scheme !== 'never' && step.add_prefix_space !== false;
  return step.type === 'Prepend' && step.prepend === '▁';
}

function isSentencePieceStep(step: JsonObject): boolean {
  return marksSpaces(step) || (step.type === 'Prepend' && addsSpacePrefix(step));
}

/** SentencePiece joins the pair whose result scores highest, so an earlier merge becomes a higher score. */
function scoresOf(tokens: readonly string[], merges: string[][]): number[] {
  const firstRank = new Map(merges.map((pair, rank): [string, number] => [pair.join(''), rank]).reverse());
  return tokens.map((token) => -1 - (firstRank.get(token) ?? merges.length));
}
