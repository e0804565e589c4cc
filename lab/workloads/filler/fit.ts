/** What the prose comes to in common tokenizers, rounded down so that an estimated prompt errs on the short side. */
const CHARACTERS_PER_TOKEN = 4.6;
/** Far beyond any tokenizer: a count that stops growing must not make the search go on for ever. */
const MOST_CHARACTERS_PER_TOKEN = 64;

export function estimateCharacters(tokens: number): number {
  return Math.max(0, Math.floor(tokens * CHARACTERS_PER_TOKEN));
}

export function estimateTokens(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

interface Point {
  characters: number;
  tokens: number;
}

/**
 * How many characters of filler bring a count to `target`, or as near below it as any do; undefined if it is above
 * with none. Counting a long prompt is slow, so this interpolates, which takes a handful of counts at any size.
 */
export async function fitCharacters(
  target: number,
  count: (characters: number) => Promise<number>,
): Promise<number | undefined> {
  const pointAt = async (characters: number): Promise<Point> => ({ characters, tokens: await count(characters) });
  const empty = await pointAt(0);
  if (empty.tokens > target) return undefined;
  let [below, latest] = [empty, empty];
  let ceiling = target * MOST_CHARACTERS_PER_TOKEN;
  while (below.tokens < target && ceiling - below.characters > 1) {
    const gained = latest.tokens - empty.tokens;
    const perToken = gained > 0 ? latest.characters / gained : Math.max(CHARACTERS_PER_TOKEN, latest.characters);
    const guess = Math.round(latest.characters + (target - latest.tokens) * perToken);
    const isInside = guess > below.characters && guess < ceiling;
    latest = await pointAt(isInside ? guess : Math.floor((below.characters + ceiling) / 2));
    if (latest.tokens > target) ceiling = latest.characters;
    else below = latest;
  }
  return below.characters;
}
