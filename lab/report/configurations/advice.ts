import { listPhrase } from '../../base/phrases.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import { completedRows, testKey } from '../compare/row.ts';
import { isTooManyToWeigh } from './choices.ts';

export interface Advice {
  /** A label, and the rest of its sentence. */
  unbeaten: [label: string, why: string][];
  beaten: [label: string, why: string][];
  notes: string[];
}

export const BEATING_RULE =
  'One configuration beats another if it is clearly better in one respect, and no worse in speed, size, memory, energy or quality.';

/** The choices in words, for every view that ends with them. */
export function adviceOf({ configurations, choices, rows }: ComparisonTable): Advice {
  const ranked = configurations.filter(({ unbeaten }) => unbeaten !== null);
  const lacksQuality =
    new Set(ranked.map(({ weights }) => weights)).size > 1 && ranked.every(({ quality }) => !quality);
  const ran = configurations.filter(({ status }) => status !== 'not_run').length;
  const saysNothing =
    choices.length > 0 && ranked.every(({ why }) => why.every((reason) => reason.startsWith('not shown')));
  return {
    unbeaten: saysNothing ? [] : choices.map(({ label, why }) => [label, `${why.join('; ')}.`]),
    beaten: ranked.flatMap(({ label, beaten_by, why }): Advice['beaten'] =>
      beaten_by === null
        ? []
        : [[label, `beaten by ${configurations[beaten_by]?.label}, which has ${listPhrase(why)}.`]],
    ),
    notes: [
      saysNothing && 'Nothing stands out: no configuration is shown to be better than another.',
      lacksQuality &&
        'Quality was not measured, so no file beats another. To weigh it, give aiglab bench --reference F16.',
      ran > 1 &&
        isTooManyToWeigh(ran, new Set(completedRows(rows).map(testKey)).size) &&
        'There are too many results to name choices. Narrow them with --filter.',
    ].filter((note) => note !== false),
  };
}
