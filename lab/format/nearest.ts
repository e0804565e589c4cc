import { closest, distance } from 'fastest-levenshtein';

/** What to tell someone who gave a name that is not among `names`: the one they meant, or else all of them. */
export function suggest(given: string, names: readonly string[]): string {
  const lower = given.toLowerCase();
  const nearest = names.length === 0 ? undefined : closest(lower, names);
  if (nearest !== undefined && distance(lower, nearest) <= Math.max(2, given.length / 3)) {
    return `Did you mean "${nearest}"?`;
  }
  return `Choose from: ${names.join(', ')}.`;
}
