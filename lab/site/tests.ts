// A test is the work that was timed. Only results of one test are ever ranked or divided by each other.

import { groupBy } from '../base/group.ts';
import { joined } from '../base/phrases.ts';
import type { Row } from '../report/compare/row.ts';
import { shortDigests } from '../report/names.ts';
import { depthText } from '../report/numbers.ts';
import type { Result } from './result.ts';

export interface Test {
  key: string;
  /** No two tests of a site have the same. */
  label: string;
  depth: number;
}

/** The conditions that change the work. Weights, context and offload say how it was done, and belong to a setup. */
const CONDITIONS: Record<string, (row: Row) => string> = {
  workload: ({ conditions }) => `definition ${shortDigests(conditions.workload?.split(' ').at(-1) ?? 'unknown')}`,
  concurrency: ({ conditions }) => `concurrency ${conditions.concurrency ?? 'unknown'}`,
  cache: ({ conditions }) => `${conditions.cache ?? 'unknown'} cache`,
  sampling: ({ conditions }) => conditions.sampling ?? 'unknown sampling',
  output_limit: ({ conditions }) => `output limit ${conditions.output_limit ?? 'unknown'}`,
};

function nameOf({ conditions, case: name, depth, imported }: Row): string {
  const workload = conditions.workload?.replace(/ sha256:\w+$/, '') ?? 'unknown workload';
  const parts = imported ? [workload.split(',', 1)[0], name] : [workload, name];
  return joined([...parts, depth && `depth ${depthText(depth)}`], ' · ') ?? '';
}

function keyOf(row: Row): string {
  const { workload, concurrency, cache, sampling, output_limit } = row.conditions;
  return JSON.stringify([row.imported, workload, row.case, row.depth ?? 0, concurrency, cache, sampling, output_limit]);
}

/** Conditions in a sentence, for a ranking's page. */
export function conditionsOf(row: Row): string {
  const { workload, ...others } = CONDITIONS;
  return Object.values(others)
    .map((read) => read(row))
    .join(', ');
}

/** A label names only the conditions in which tests of one name differ. */
export function testsOf(results: readonly Result[]): (row: Row) => Test {
  const firsts = groupBy(
    results.flatMap(({ rows }) => rows),
    keyOf,
  ).map(([row]) => row);
  const tests = groupBy(firsts, nameOf).flatMap((alike) => {
    const telling = Object.values(CONDITIONS).filter((read) => !alike[0].imported && new Set(alike.map(read)).size > 1);
    return alike.map((row): [string, Test] => {
      const label = [nameOf(row), ...telling.map((read) => read(row))].join(' · ');
      return [keyOf(row), { key: keyOf(row), label, depth: row.depth ?? 0 }];
    });
  });
  const byKey = new Map(tests);
  return (row) => byKey.get(keyOf(row)) as Test;
}
