import { count, percent, pressurePhrase, signedPercent } from '../base/phrases.ts';
import { CHECK_NAMES, type CheckName } from '../record/checks.ts';
import type { Confidence, ConfidenceLevel, JudgementParameters } from '../record/generated/detail.ts';
import { METRICS } from './metrics.ts';
import { failedRequestsOf, includedOf, measuredOf, type Repetition, requestsOf } from './repetition.ts';
import { summarise, unsupportedMetrics } from './summary.ts';

export interface ConfidenceFacts {
  repetitions: readonly Repetition[];
  excluded: ReadonlySet<number>;
  checks: Record<CheckName, { ok: boolean | null; applies: boolean }>;
  pressureLevel: number | null;
  /** Null is unknown. */
  powerSource: string | null;
  /** Linux names no power source on a machine that has no battery to run on. */
  lacksBattery: boolean;
  hostWorsened: boolean;
}

/** The highest confidence that one fact allows, and that fact as a code and in words. */
type Cause = [ceiling: ConfidenceLevel, code: string, parameters: JudgementParameters, text: string];

function checkCauses({ checks }: ConfidenceFacts): Cause[] {
  const doubts = CHECK_NAMES.flatMap((check): Cause[] => {
    const { ok, applies } = checks[check];
    if (ok === false) return [['low', 'check_failed', { check }, `check ${check} failed`]];
    return ok === null && applies ? [['medium', 'check_not_made', { check }, `check ${check} could not be made`]] : [];
  });
  return doubts.length > 0 ? doubts : [['high', 'checks_passed', {}, 'every identity check that applies passed']];
}

function repetitionCauses({ repetitions, excluded }: ConfidenceFacts): Cause[] {
  const failed = measuredOf(repetitions).flatMap(failedRequestsOf).length;
  const included = includedOf(repetitions, excluded).length;
  const ceiling = included < 3 ? 'low' : included < 6 ? 'medium' : 'high';
  const causes: Cause[] = [[ceiling, 'repetitions', { included }, count(included, 'included measured repetition')]];
  if (failed > 0) causes.push(['low', 'requests_failed', { failed }, `${count(failed, 'request')} failed`]);
  return causes;
}

function clockCauses({ repetitions, excluded }: ConfidenceFacts): Cause[] {
  const rates = [METRICS.decode_tokens_per_s, METRICS.prefill_tokens_per_s];
  const causes = unsupportedMetrics(rates, repetitions, excluded).map(({ id, label }): Cause => {
    return [
      'low',
      'unsupported_by_clock',
      { metric: id },
      `the lab's clock contradicts the ${label.toLowerCase()} rate`,
    ];
  });
  if (includedOf(repetitions, excluded).some((own) => requestsOf(own).some(({ set_aside }) => set_aside)))
    causes.push(['low', 'figures_set_aside', {}, 'the runtime stated impossible figures']);
  return causes;
}

function speedCauses({ repetitions, excluded }: ConfidenceFacts): Cause[] {
  const decode = summarise(METRICS.decode_tokens_per_s, repetitions, excluded);
  if (decode.status !== 'measured' || decode.included.cv === null)
    return [['medium', 'decode_cv', { cv: null }, 'decode cv is unknown']];
  const { cv } = decode.included;
  const ceiling = cv > 0.1 ? 'low' : cv > 0.05 ? 'medium' : 'high';
  const causes: Cause[] = [[ceiling, 'decode_cv', { cv }, `decode cv ${percent(cv)}`]];
  const { drifting, change = 0 } = decode.drift ?? {};
  if (drifting) causes.push(['medium', 'decode_drift', { change }, `decode speed drifts by ${signedPercent(change)}`]);
  return causes;
}

function powerCause({ powerSource: source, lacksBattery }: ConfidenceFacts): Cause {
  if (source !== null) return [source === 'AC Power' ? 'high' : 'medium', 'power_source', { source }, `on ${source}`];
  if (lacksBattery) return ['high', 'no_battery', {}, 'no battery'];
  return ['medium', 'power_source', { source }, 'power source is unknown'];
}

function hostCauses(facts: ConfidenceFacts): Cause[] {
  const { pressureLevel: level, hostWorsened } = facts;
  const pressure = `memory pressure ${level === null ? 'is unknown' : pressurePhrase(level)}`;
  const causes: Cause[] = [
    [level === 1 ? 'high' : 'medium', 'memory_pressure', { level }, pressure],
    powerCause(facts),
  ];
  if (hostWorsened)
    causes.push(['medium', 'host_worsened', {}, 'memory pressure rose or mains power was lost during the run']);
  return causes;
}

export function isBelow(level: ConfidenceLevel, other: ConfidenceLevel): boolean {
  const order = ['low', 'medium', 'high'];
  return order.indexOf(level) < order.indexOf(other);
}

/** Lists what holds the level down, worst first; for high confidence, what earns it. */
export function assessConfidence(facts: ConfidenceFacts): Confidence {
  const all = [repetitionCauses, checkCauses, clockCauses, speedCauses, hostCauses].flatMap((from) => from(facts));
  const doubts = ['low', 'medium'].flatMap((level) => all.filter(([ceiling]) => ceiling === level));
  const listed = doubts.length > 0 ? doubts : all;
  return {
    level: doubts[0]?.[0] ?? 'high',
    reasons: listed.map(([, , , text]) => text),
    causes: listed.map(([, code, parameters]) => ({ code, parameters })),
  };
}
