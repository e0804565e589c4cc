import { UNKNOWN_LOAD } from '../../interop/importers/load/terms.ts';
import { nameKey, shortDigests } from '../names.ts';
import { AXES, type Axis, CONDITION_NAMES, groupByWork, type Row } from './row.ts';

export interface Differences {
  /** What makes the two rows measurements of different things. With any of these there is no ratio. */
  differs: string[];
  /** What is unknown or tuned otherwise, and may explain part of a ratio. */
  caveats: string[];
}

/** What a change along each axis brings with it, and so is not named as a further difference. */
const COMES_WITH: Record<string, string[]> = {
  hardware: ['os', 'cpu_cores', 'gpu_cores', 'backend'],
  runtime: ['runtime_version', 'backend', 'batch'],
  model: ['weights'],
  quantization: ['weights'],
  // The axes of a matrix are named for settings, and rows for what those bring about.
  temperature: ['sampling'],
  max_output_tokens: ['output_limit'],
  spec: ['drafting'],
  think: ['thinking'],
};

function contrast(name: string, own: string, baseline: string): string {
  const [a, b] = [own, baseline].map((text) => text.replace(/ sha256:\w+$/, ''));
  return `${name.replaceAll('_', ' ')} ${shortDigests(a === b ? `${own} vs ${baseline}` : `${a} vs ${b}`)}`;
}

const isWhole = (offload: string): boolean => offload === 'cpu' || offload === 'gpu';

/** Everything but `vary` in which a row differs from its baseline. */
export function differencesOf(row: Row, baseline: Row, vary: readonly string[]): Differences {
  const expected = vary.flatMap((name) => [name, ...(Object.hasOwn(COMES_WITH, name) ? (COMES_WITH[name] ?? []) : [])]);
  // On one machine, one runtime may use the GPU and another not: that is the comparison.
  const isChoiceOfRuntime =
    vary.includes('runtime') &&
    row.runtime !== baseline.runtime &&
    row.cell !== null &&
    row.cell.session === baseline.cell?.session;
  // Other weights come only with another model or quantisation.
  const isNamedAlike = row.model === baseline.model && row.quantization === baseline.quantization;
  const isExpected = (name: string): boolean =>
    expected.includes(name) && !(name === 'weights' && vary.length > 1 && isNamedAlike);
  const found: Differences = { differs: [], caveats: [] };
  const unknown = row.imported && row.case === UNKNOWN_LOAD ? ['load'] : [];
  const aspects = [
    ...AXES.map((axis) => [axis, row[axis], baseline[axis]] as const),
    ...CONDITION_NAMES.map((name) => [name, row.conditions[name], baseline.conditions[name]] as const),
  ];
  for (const [name, own, other] of aspects) {
    if (own === null || other === null) {
      // What neither tool records is worth naming only where it says what was measured.
      const matters = own !== other || name === 'weights' || name === 'hardware' || name === 'model';
      if (matters && row.source !== baseline.source)
        unknown.push(name === 'weights' ? 'weights digest' : name.replace('_', ' '));
    } else if (nameKey(own) !== nameKey(other) && !isExpected(name)) {
      // One machine has a GPU and the other has none: that is the comparison.
      const isOfMachine = vary.includes('hardware') && name === 'offload' && isWhole(own) && isWhole(other);
      const isOfRuntime = isChoiceOfRuntime && (name === 'offload' || name === 'hardware');
      (isOfMachine || isOfRuntime ? found.caveats : found.differs).push(contrast(name, own, other));
    }
  }
  const theirs: Record<string, string | null> = { ...baseline.settings, runtime_version: baseline.runtime_version };
  const sameRuntime = row.runtime === baseline.runtime;
  for (const [name, own] of Object.entries({
    ...row.settings,
    runtime_version: sameRuntime ? row.runtime_version : null,
  })) {
    const other = theirs[name];
    if (own && other && own !== other && !expected.includes(name)) found.caveats.push(contrast(name, own, other));
  }
  if (unknown.length > 0) found.caveats.push(`unknown: ${unknown.join(', ')}`);
  return found;
}

/** The groups of rows that did the same work, and so can be set against each other. */
export function comparableGroups<T extends Row>(rows: readonly T[]): T[][] {
  return groupByWork(rows.filter(({ status }) => status === 'completed')).filter((group) => group.length > 1);
}

/** The axes along which comparable rows are known to differ. Versions of one runtime count only if nothing else does. */
export function varyingAxes(rows: readonly Row[]): Axis[] {
  const groups = comparableGroups(rows);
  const varies = (read: (row: Row) => string | null): boolean =>
    groups.some((group) => new Set(group.flatMap((row) => read(row) ?? []).map(nameKey)).size > 1);
  const axes = AXES.filter((axis) => varies((row) => row[axis]));
  return axes.length === 0 && varies((row) => row.runtime_version) ? ['runtime'] : axes;
}

/** Runtimes name the same weights differently. The digest says that they are one model, and the first runtime's name stands. */
export function withOneNamePerDigest(rows: readonly Row[]): Row[] {
  const named = rows.filter(({ conditions, model }) => conditions.weights !== null && model !== null);
  const firsts = new Map(named.toReversed().map((row) => [row.conditions.weights, row]));
  return rows.map((row) => {
    const first = firsts.get(row.conditions.weights);
    if (!first || first.runtime === row.runtime) return row;
    return { ...row, model: first.model, quantization: row.quantization ?? first.quantization };
  });
}
