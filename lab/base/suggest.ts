import { distance } from 'fastest-levenshtein';

const MOST_LISTED = 64;

/** Asks whether the nearest of `names` was meant, if any is near. */
export function didYouMean(given: string, names: readonly string[]): string | undefined {
  const distances = names.map((name) => distance(given.toLowerCase(), name.toLowerCase()));
  const least = distances.reduce((a, b) => Math.min(a, b), Math.max(2, given.length / 3));
  const nearest = names.filter((_, at) => distances[at] === least);
  return nearest.length > 0 ? `Did you mean "${nearest.join('" or "')}"?` : undefined;
}

/** What to tell someone who gave a name that is not among `names`: the one they meant, or else all of them. */
export function suggest(given: string, names: readonly string[]): string {
  const others = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : '';
  return didYouMean(given, names) ?? `Choose from: ${names.slice(0, MOST_LISTED).join(', ')}${others}.`;
}
