/** The items that share a key, in the order in which the keys first appear. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string | number): [T, ...T[]][] {
  const groups = new Map<string | number, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** Groups of one size keep their order. */
export function largestFirst<T>(groups: readonly T[], sizeOf: (group: T) => number): T[] {
  return groups.toSorted((a, b) => sizeOf(b) - sizeOf(a));
}
