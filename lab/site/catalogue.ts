// All results, arranged as the site shows them: by model, by machine, and in rankings.

import { groupBy, largestFirst } from '../base/group.ts';
import type { Policy } from '../record/generated/policy.ts';
import { withQuality } from '../report/compare/quality.ts';
import type { Row } from '../report/compare/row.ts';
import { nameKey } from '../report/names.ts';
import { type Ranking, rankingsOf, type Setup, whyUnranked } from './rankings.ts';
import { type Rerun, rerunsOf } from './reruns.ts';
import type { LeftOut, Result } from './result.ts';
import { slugOf } from './slug.ts';
import { type Test, testsOf } from './tests.ts';

/** A model or a machine. */
export interface Subject {
  name: string;
  href: string;
  /** Newest first. */
  entries: Entry[];
}

/** One row of one result, and its place on the site. */
export interface Entry {
  /** The result's id, with the row's number after the first. */
  id: string;
  result: Result;
  row: Row;
  model: Subject;
  machine: Subject;
  test: Test;
  /** Who signed it: the name that the keeper gave the key, or the start of its fingerprint. */
  signer: string | null;
  /** Why it is in no ranking. */
  unranked: string | null;
  setup?: Setup;
  /** Other runs that bear on it. */
  reruns: Rerun[];
}

export const DEFAULT_TITLE = 'Local LLM results';

export interface SiteFacts {
  title: string;
  policy: Policy | undefined;
  keyNames: ReadonlyMap<string, string>;
  leftOut: LeftOut[];
  /** Takes the keeper's paths out of a text. */
  shorten(text: string): string;
}

export interface Catalogue extends SiteFacts {
  results: Result[];
  /** Newest first. */
  entries: Entry[];
  models: Subject[];
  machines: Subject[];
  rankings: Ranking[];
}

/** Runtimes name the same weights differently. The commonest name stands for those that its runtime never uses. */
function namesByDigest(rows: readonly Row[]): Map<Row, Row> {
  const named = rows.filter(({ conditions, model }) => conditions.weights !== null && model !== null);
  const renamed = groupBy(named, ({ conditions }) => conditions.weights ?? '').flatMap((alike) => {
    const uses = groupBy(alike, ({ runtime, model }) => `${runtime} ${model}`);
    const [leader] = largestFirst(uses, ({ length }) => length)[0] ?? alike;
    const meant = new Set(alike.filter(({ runtime }) => runtime === leader.runtime).map(({ model }) => model));
    return alike.flatMap((row): [Row, Row][] => {
      const isKept = row.model !== leader.model && meant.has(row.model);
      return isKept
        ? []
        : [[row, { ...row, model: leader.model, quantization: row.quantization ?? leader.quantization }]];
    });
  });
  return new Map(renamed);
}

function subjectsIn(folder: string): { named(name: string): Subject; all(): Subject[] } {
  const subjects = new Map<string, Subject>();
  return {
    named(name) {
      const key = nameKey(name);
      const subject = subjects.get(key) ?? { name, href: `${folder}/${slugOf(key, key)}.html`, entries: [] };
      subjects.set(key, subject);
      return subject;
    },
    all: () => largestFirst([...subjects.values()], ({ entries }) => entries.length),
  };
}

export function signerOf({ key }: Result, keyNames: SiteFacts['keyNames']): string | null {
  return key ? (keyNames.get(key) ?? `key ${key.slice('SHA256:'.length, 'SHA256:'.length + 10)}`) : null;
}

export function catalogueOf(results: Result[], facts: SiteFacts): Catalogue {
  const names = namesByDigest(results.flatMap(({ rows }) => rows));
  const [models, machines] = [subjectsIn('models'), subjectsIn('machines')];
  // The quality of weights is the same everywhere.
  const anyMachine: Subject = { name: 'any machine', href: 'machines.html', entries: [] };
  const testOf = testsOf(results);
  const entries = results.flatMap((result) =>
    result.rows.map((stated, at): Entry => {
      const row = names.get(stated) ?? stated;
      // Random weights in the shape of a model are not that model.
      const model = `${row.model ?? 'Unknown model'}${result.isSynthetic ? ' (synthetic weights)' : ''}`;
      return {
        ...{ id: at === 0 ? result.id : `${result.id}-${at}`, result, row, test: testOf(stated), reruns: [] },
        model: models.named(model),
        machine: result.quality ? anyMachine : machines.named(row.hardware ?? 'Unknown machine'),
        signer: signerOf(result, facts.keyNames),
        unranked: whyUnranked(result, row),
      };
    }),
  );
  const dateOf = ({ row }: Entry): string => row.date ?? '';
  entries.sort((a, b) => (dateOf(a) === dateOf(b) ? 0 : dateOf(a) < dateOf(b) ? 1 : -1));
  for (const entry of entries) for (const subject of [entry.model, entry.machine]) subject.entries.push(entry);
  const qualities = results.flatMap(({ quality }) => quality ?? []);
  const { rows: scored } = withQuality(
    entries.map(({ row }) => row),
    qualities,
  );
  for (const [at, entry] of entries.entries()) entry.row = scored[at] ?? entry.row;
  const rankings = rankingsOf(entries.filter(({ unranked }) => unranked === null));
  for (const { setups } of rankings) for (const setup of setups) for (const run of setup.runs) run.setup = setup;
  for (const [entry, reruns] of rerunsOf(entries)) entry.reruns = reruns;
  return { ...facts, results, entries, models: models.all(), machines: machines.all(), rankings };
}
