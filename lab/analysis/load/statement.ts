// A load test's result in sentences. These are published, so they are made of public names and numbers alone.
import { listPhrase } from '../../base/phrases.ts';
import type { Capacity, LoadPlan, LoadRecord } from '../../record/generated/load.ts';

const OBJECTIVES = { ttft: 'a first token within', tpot: 'a time per token within', e2e: 'a whole answer within' };
const ABOVE = {
  missed: 'it missed',
  saturated: 'its queue kept growing',
  lab_limited: "the lab could not keep up, so the server's own limit may be higher",
  unconfirmed: 'too few requests, or too many misses, left it unconfirmed',
};

const plain = (number: number): string => number.toLocaleString('en-US', { maximumSignificantDigits: 6 });

/** Such as "a first token within 2,000 ms for 95% of requests". */
export function objectivesPhrase({ slo, attainment }: Pick<LoadPlan, 'slo' | 'attainment'>): string {
  const parts = (Object.keys(OBJECTIVES) as (keyof typeof OBJECTIVES)[]).flatMap((key) => {
    const ms = slo[key];
    return ms === undefined ? [] : `${OBJECTIVES[key]} ${plain(ms)} ms`;
  });
  return `${listPhrase(parts) || 'an answer'} for ${plain(attainment * 100)}% of requests`;
}

export function hasSessions({ steps }: Pick<LoadRecord, 'steps'>): boolean {
  return steps.some(({ requests }) => requests.some(({ turn }) => turn > 0));
}

/** Such as "2.5 requests a second" or "8 sessions at once". */
export function loadPhrase(load: number, record: Pick<LoadRecord, 'plan' | 'steps'>): string {
  const [isRate, plural] = [record.plan.kind === 'rate', load === 1 ? '' : 's'];
  const noun = hasSessions(record) ? `${isRate ? 'new ' : ''}session` : 'request';
  return `${plain(load)} ${noun}${plural} ${isRate ? 'a second' : 'at once'}`;
}

function subjectPhrase({ identity: { model, runtime } }: Pick<LoadRecord, 'identity'>): string {
  const weights = [model.name ?? model.ref ?? 'An unnamed model', model.quantization].filter(Boolean).join(' ');
  return `${weights} on ${runtime.name ?? runtime.id}`;
}

/** The sentence to quote, and the bracket. */
export function statementOf(capacity: Omit<Capacity, 'statement'>, record: LoadRecord): string {
  const { above, met, requests } = capacity;
  const [load, objectives] = [capacity.rate ?? capacity.concurrency ?? null, objectivesPhrase(record.plan)];
  const subject = subjectPhrase(record);
  if (load === null) {
    const lowest = above ? ` At the lowest load, ${loadPhrase(above.load, record)}, ${ABOVE[above.verdict]}.` : '';
    return `${subject} was not shown at any load to give ${objectives}.${lowest}`;
  }
  const bracket = above ? `At ${plain(above.load)}, ${ABOVE[above.verdict]}.` : 'No higher load was tried.';
  const evidence = `${plain(met)} of ${plain(requests)} did`;
  return `${subject} serves ${loadPhrase(load, record)} of the workload ${record.workload.id}, with ${objectives} (${evidence}). ${bracket}`;
}
