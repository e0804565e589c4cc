const ELLIPSIS = '…';

/** Words, and what stands between them. An underscore is part of a word, as in Q4_K_M. */
const piecesOf = (label: string): string[] => label.split(/([\s\-/:·]+)/);

/** The label with its longest run of `shared` words as an ellipsis, or undefined if none is left that would gain room. */
function withoutLongestRun(label: string, shared: ReadonlySet<string>): string | undefined {
  const pieces = piecesOf(label);
  let longest = { from: 0, to: 0, length: 3 };
  for (let from = 0; from < pieces.length; from += 2) {
    for (let to = from; shared.has(pieces[to] ?? ELLIPSIS); to += 2) {
      const { length } = pieces.slice(from, to + 1).join('');
      if (length > longest.length) longest = { from, to: to + 1, length };
    }
  }
  return longest.to === 0 ? undefined : pieces.toSpliced(longest.from, longest.to - longest.from, ELLIPSIS).join('');
}

/** Keeps both ends of a text, or the part around `at` if that lies between them. */
function cut(label: string, room: number, at: number): string {
  const half = Math.floor((room - 1) / 2);
  if (at < half || at >= label.length - half) return `${label.slice(0, half)}${ELLIPSIS}${label.slice(-half)}`;
  return `${ELLIPSIS}${label.slice(at - Math.floor(half / 2)).slice(0, room - 2)}${ELLIPSIS}`;
}

/** Labels of at most `room` characters. The words that all of them share go first, so that what tells them apart stays. */
export function shortened(labels: readonly string[], room: number): string[] {
  const words = [...new Set(labels)].map((label) => new Set(piecesOf(label)));
  const shared = new Set(
    words.length > 1
      ? [...(words[0] ?? [])].filter((word) => word !== ELLIPSIS && words.every((own) => own.has(word)))
      : [],
  );
  let short = [...labels];
  while (short.some(({ length }) => length > room)) {
    const next = short.map((label) => withoutLongestRun(label, shared));
    if (next.every((label) => label === undefined)) break;
    short = short.map((label, at) => next[at] ?? label);
  }
  const sharedStart = (a: string, b: string): number => a.split('').findIndex((character, at) => character !== b[at]);
  return short.map((label) =>
    label.length <= room ? label : cut(label, room, Math.max(0, ...short.map((other) => sharedStart(label, other)))),
  );
}
