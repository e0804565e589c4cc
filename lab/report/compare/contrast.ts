import { unequalLengths } from '../../analysis/lengths.ts';
import { PROCESS_SCOPE } from '../../analysis/memory.ts';
import { builtInMetric } from '../../analysis/metrics.ts';
import { unequalScopes } from '../../analysis/scope.ts';
import { statedObjectives } from '../../interop/importers/load/terms.ts';
import { type Differences, differencesOf } from './differences.ts';
import type { Row } from './row.ts';

/** One row over another. It describes separate runs, and is no verdict. */
export interface Contrast extends Differences {
  /** Of the metric that was asked for. */
  ratio: number | null;
  ratios: Record<string, number>;
}

/** Why two figures of rows that are otherwise alike have no ratio. */
function obstacleTo(id: string, row: Row, baseline: Row): string | undefined {
  const [own, other] = [row.figures[id], baseline.figures[id]];
  if (!own || !other) return undefined;
  if (own.unit !== other.unit) return `unit ${own.unit} vs ${other.unit}`;
  if (!own.supported || !other.supported) return `${own.supported ? "the baseline's" : 'its'} timings are contradicted`;
  const unequal = unequalLengths(builtInMetric(id)?.growsWith, row.lengths, baseline.lengths);
  if (unequal) return unequal;
  const scopes = unequalScopes(own.scope ?? PROCESS_SCOPE, other.scope ?? PROCESS_SCOPE);
  if (scopes) return scopes;
  if (id === 'goodput_per_s' && row.imported) {
    const [ours, theirs] = [row, baseline].map(({ settings }) => statedObjectives(settings));
    if (!ours || ours !== theirs) return ours && theirs ? `objectives ${ours} vs ${theirs}` : 'objectives unknown';
  }
  const clocks = [own.clock, other.clock];
  const mixesClocks = clocks.every(Boolean) && (own.clock !== other.clock || own.clock === 'mixed');
  return mixesClocks ? `clock ${clocks.join(' vs ')}` : undefined;
}

/** `vary` names what the two are meant to differ in. If `metric` has no ratio, no other has one. */
export function contrastOf(row: Row, baseline: Row, vary: readonly string[], metric: string | null): Contrast {
  if (row.pairing !== null && row.pairing === baseline.pairing)
    return { differs: [], caveats: ['see its verdict'], ratio: null, ratios: {} };
  const found: Contrast = { ...differencesOf(row, baseline, vary), ratio: null, ratios: {} };
  if (!row.is_sound || !baseline.is_sound)
    found.differs.push(`${row.is_sound ? 'the baseline' : 'it'} failed an identity check`);
  const obstacle = metric && obstacleTo(metric, row, baseline);
  if (obstacle) found.differs.push(obstacle);
  if (found.differs.length > 0) return found;
  const prompts = unequalLengths(['prompt'], row.lengths, baseline.lengths);
  if (prompts) found.caveats.push(prompts);
  for (const id of Object.keys(row.figures)) {
    const [own, other] = [row.figures[id], baseline.figures[id]];
    if (!own || !other || other.value <= 0 || obstacleTo(id, row, baseline)) continue;
    found.ratios[id] = own.value / other.value;
    if (id !== metric) continue;
    found.ratio = own.value / other.value;
    if (own.statistic !== other.statistic) found.caveats.push(`${own.statistic} vs ${other.statistic}`);
  }
  return found;
}
