export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

export function percent(fraction: number, decimals = 1): string {
  return `${(fraction * 100).toFixed(decimals)}%`;
}

export function signedPercent(fraction: number, decimals = 1): string {
  return `${fraction < 0 ? '-' : '+'}${percent(Math.abs(fraction), decimals)}`;
}

export function pressurePhrase(level: number): string {
  const names: Record<number, string> = { 1: 'normal', 2: 'warn', 4: 'critical' };
  return `level ${level} (${names[level] ?? 'undefined'})`;
}

/** The parts that there are, or null. */
export function joined(parts: readonly unknown[], separator = ' '): string | null {
  return parts.filter(Boolean).join(separator) || null;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** With a capital, and one full stop. */
export function asSentence(text: string): string {
  return capitalised(text).replace(/\.?$/, '.');
}

/** Such as "a, b and c". */
export function listPhrase(items: readonly string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

/** Stored files count repetitions, pairs and positions from 0. Progress and sentences count them from 1, as people do. */
export function countedFromOne(index: number): number {
  return index + 1;
}
