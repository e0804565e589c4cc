/** The colours of the page, and of a chart in a file of its own. */
// biome-ignore format: a table reads best with one row to a line
export const PALETTES = {
  light: {
    paper: '#fdfdfb', ink: '#1b1d21', soft: '#5b616b', line: '#e1e2df', wash: '#f3f3f0', warn: '#96500a', good: '#19703f', bad: '#b3261e',
    c0: '#2563b0', c1: '#c2590e', c2: '#13826b', c3: '#8a4fb5', c4: '#b83a68', c5: '#7d7410',
  },
  dark: {
    paper: '#15171a', ink: '#e8e9e6', soft: '#a0a6af', line: '#30343a', wash: '#1f2226', warn: '#e7ab5c', good: '#6fcf97', bad: '#f28b82',
    c0: '#76aef2', c1: '#f09a55', c2: '#54c7ab', c3: '#c39aea', c4: '#ee8bb0', c5: '#cfc45c',
  },
};

export type Theme = keyof typeof PALETTES;

export function variablesOf(theme: Theme): string {
  return Object.entries(PALETTES[theme])
    .map(([name, colour]) => `--${name}: ${colour};`)
    .join(' ');
}
