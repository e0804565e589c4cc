import { formatPath, type Path } from '../../files/schema.ts';
import type { Problem } from '../answers.ts';

export function problemAt(path: Path, problem: string): Problem {
  return { figure: formatPath(path), message: `${formatPath(path)} ${problem}` };
}

/** A rule that is broken if its condition holds, with the key that it blames and what is wrong with that key. */
export type Rule = [isBroken: boolean, key: string, problem: string];

export function broken(at: Path, rules: Rule[]): Problem[] {
  return rules.filter(([isBroken]) => isBroken).map(([, key, problem]) => problemAt([...at, key], problem));
}

interface Comparison {
  /** Completes "x is 1, but … 2". */
  because: string;
  /** Copies must be equal to the last bit. Derived figures differ there from one library to another. */
  exact?: boolean;
  /** Also objects to keys that are stated and not expected. */
  whole?: boolean;
  /** The relative difference that is allowed, for a figure that libraries find by iteration. */
  tolerance?: number;
}

const RELATIVE_TOLERANCE = 1e-9;
/** For a spread or a slope that should be 0, relative to the mean beside it. */
const ZERO_TOLERANCE = 1e-12;

function isClose(a: number, b: number, scale: number, tolerance = RELATIVE_TOLERANCE): boolean {
  if (!Number.isFinite(b)) return false;
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) return a === b;
  return Math.abs(a - b) <= Math.max(tolerance * Math.max(Math.abs(a), Math.abs(b)), ZERO_TOLERANCE * scale);
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function show(value: unknown): string {
  const text = typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? 'nothing');
  return text.length > 100 ? `${text.slice(0, 99)}…` : text;
}

function own(side: Record<string, unknown>, key: string | number): unknown {
  return Object.hasOwn(side, key) ? side[key] : undefined;
}

/** Every place at which a stated value is not the expected one. What `expected` has no key for is not compared. */
export function differences(stated: unknown, expected: unknown, comparison: Comparison, root: Path = []): Problem[] {
  const found: Problem[] = [];
  const path = [...root];
  function visitKey(a: Record<string, unknown>, b: Record<string, unknown>, key: string | number): void {
    const [left, right] = [own(a, key), own(b, key)];
    if (left === right) return;
    path.push(key);
    visit(left, right, key === 'stdev' && typeof b.mean === 'number' ? Math.abs(b.mean) : 1);
    path.pop();
  }
  function visit(a: unknown, b: unknown, scale: number): void {
    if (a === b) return;
    if (isContainer(a) && isContainer(b) && Array.isArray(a) === Array.isArray(b)) {
      if (Array.isArray(a) && Array.isArray(b)) {
        for (let at = 0; at < Math.max(a.length, b.length); at++) visitKey(a, b, at);
      } else {
        for (const key in b) visitKey(a, b, key);
        if (comparison.whole) for (const key in a) if (!Object.hasOwn(b, key)) visitKey(a, b, key);
      }
    } else if (
      typeof a !== 'number' ||
      typeof b !== 'number' ||
      comparison.exact ||
      !isClose(a, b, scale, comparison.tolerance)
    ) {
      found.push(problemAt(path, `is ${a === undefined ? 'missing' : show(a)}, but ${comparison.because} ${show(b)}`));
    }
  }
  visit(stated, expected, 1);
  return found;
}

export function recomputed(stated: unknown, expected: unknown, at: Path): Problem[] {
  return differences(stated, expected, { because: 'recomputing gives' }, at);
}
