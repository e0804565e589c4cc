import { sha256 } from '../files/sha256.ts';

const LONGEST_SLUG = 60;

/** A file name that is safe on any system, and the same in every build. The digest keeps apart what the words do not. */
export function slugOf(words: string, key: string): string {
  const readable = (words.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-').slice(0, LONGEST_SLUG);
  return `${readable}-${sha256(key).slice(0, 12)}`.replace(/^-/, '');
}
