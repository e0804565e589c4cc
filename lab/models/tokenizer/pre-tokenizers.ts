/** How a byte-level vocabulary cuts text into words before it merges their bytes. */
export interface PreTokenizer {
  /** Its names in `tokenizer.ggml.pre`; conversion writes the first. */
  names: readonly [string, ...string[]];
  /** Applied in turn. Spelled as in tokenizer.json, so that conversion can recognise them. */
  patterns: readonly string[];
  /** Text is normalised to NFC first. */
  usesNfc?: boolean;
  /** A word that is itself a token is taken whole, whatever the merges say. */
  ignoreMerges?: boolean;
  /** For a file that does not say. */
  usuallyAddsBos?: boolean;
}

export const GPT2_PATTERN = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;
export const DIGIT_PATTERN = String.raw`\p{N}`;

const CONTRACTIONS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
const LEAD = String.raw`[^\r\n\p{L}\p{N}]?`;
const SPACES = String.raw`\s*[\r\n]+|\s+(?!\S)|\s+`;
const UPPER = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const LOWER = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;
const LLAMA3_PATTERN = String.raw`${CONTRACTIONS}|${LEAD}\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|${SPACES}`;

const PRE_TOKENIZERS: readonly PreTokenizer[] = [
  { names: ['gpt-2'], patterns: [GPT2_PATTERN] },
  { names: ['smollm', 'starcoder', 'refact'], patterns: [DIGIT_PATTERN, GPT2_PATTERN] },
  {
    names: ['llama-bpe', 'llama3', 'llama-v3'],
    patterns: [LLAMA3_PATTERN],
    ignoreMerges: true,
    usuallyAddsBos: true,
  },
  {
    names: ['smaug-bpe', 'dbrx'],
    patterns: [LLAMA3_PATTERN],
  },
  {
    names: ['qwen2', 'deepseek-r1-qwen'],
    patterns: [String.raw`${CONTRACTIONS}|${LEAD}\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|${SPACES}`],
    usesNfc: true,
  },
  {
    names: ['qwen35'],
    patterns: [String.raw`${CONTRACTIONS}|${LEAD}[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|${SPACES}`],
    usesNfc: true,
  },
  {
    names: ['tekken'],
    patterns: [
      String.raw`${LEAD}${UPPER}*${LOWER}+|${LEAD}${UPPER}+${LOWER}*|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|${SPACES}`,
    ],
    ignoreMerges: true,
    usuallyAddsBos: true,
  },
  {
    names: ['gpt-4o'],
    patterns: [
      String.raw`${LEAD}${UPPER}*${LOWER}+${CONTRACTIONS}?|${LEAD}${UPPER}+${LOWER}*${CONTRACTIONS}?|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|${SPACES}`,
    ],
    ignoreMerges: true,
  },
];

export const PRE_TOKENIZER_NAMES: readonly string[] = PRE_TOKENIZERS.flatMap(({ names }) => names);

export function preTokenizerNamed(name: string): PreTokenizer | undefined {
  return PRE_TOKENIZERS.find(({ names }) => names.includes(name));
}

export function matchingPreTokenizer(
  wanted: Required<Omit<PreTokenizer, 'names' | 'usuallyAddsBos'>>,
): PreTokenizer | undefined {
  return PRE_TOKENIZERS.find(
    ({ patterns, usesNfc = false, ignoreMerges = false }) =>
      patterns.join('\n') === wanted.patterns.join('\n') &&
      usesNfc === wanted.usesNfc &&
      ignoreMerges === wanted.ignoreMerges,
  );
}

export function wordSplitter({ patterns, usesNfc }: PreTokenizer): (text: string) => string[] {
  const expressions = patterns.map(compile);
  return (text) =>
    expressions.reduce(
      (words, expression) => words.flatMap((word) => word.split(expression).filter(Boolean)),
      [usesNfc ? text.normalize('NFC') : text],
    );
}

/** Node 20 has no inline flags, and JavaScript's `\s` differs from Unicode's white space at U+0085 and U+FEFF. */
function compile(pattern: string): RegExp {
  const source = pattern
    .replaceAll(CONTRACTIONS, "(?:'(?:[sSſtTmMdD]|[rRvV][eE]|[lL][lL]))")
    .replaceAll('\\s', '\\p{White_Space}')
    .replaceAll('\\S', '\\P{White_Space}');
  return new RegExp(`(${source})`, 'u');
}
