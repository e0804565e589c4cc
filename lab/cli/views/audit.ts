import type { Audit, Evidence } from '../../audit/result.ts';
import { skipReasons, THRESHOLDS } from '../../audit/verdict.ts';
import { count, percent } from '../../base/phrases.ts';
import { prose, styled } from '../terminal.ts';
import { labelled } from './labelled.ts';

const HEADLINES = {
  consistent: 'Consistent: these weights, or nearly equal ones, wrote the tokens',
  inconsistent: 'Inconsistent: the tokens are not from these weights, decoded as the result says',
  inconclusive: 'Inconclusive: the weights are neither confirmed nor ruled out',
};
const MISLABELLED = 'Inconsistent: the weights are not what the result calls them';
const LIMITS_OF_VERDICT = {
  consistent: 'An audit proves the weights, not the timings.',
  inconsistent:
    'Other weights write such tokens. So does a server that samples against its orders, or that keeps a KV cache of under 8 bits where the lab cannot see it.',
  inconclusive: undefined,
};

function weightsLines({ weights, claimed_digest: claimed }: Audit): string[] {
  if (!weights) return [];
  const { name, quantization, parameter_size: size, bits_per_weight: bits, digest } = weights;
  const relation =
    claimed === digest
      ? 'This is the digest that the result states.'
      : `These are the weights that you named. The result states ${claimed ?? 'no digest'}.`;
  const facts = [name, quantization, `${size} parameters`, `${bits.toFixed(1)} bits a weight`];
  return [facts.filter(Boolean).join(', '), digest, relation];
}

function tokenLines({ tokens, not_top: notTop, mean_margin, largest_margin, answers }: Evidence): string[] {
  const margins = `by ${((mean_margin * tokens) / notTop).toFixed(2)} logits on average and ${largest_margin.toFixed(2)} at most`;
  return [
    `${tokens} distinct, from ${count(answers.length, 'answer')}`,
    notTop === 0
      ? 'Each is the top choice.'
      : `${notTop} (${percent(notTop / tokens)}) fall short of the top choice, ${margins}.`,
  ];
}

function noiseLines({ noise: { estimate, low, high }, expected_noise: expected }: Evidence): string[] {
  const times = (noise: number): string => (noise / expected).toFixed(1);
  const interval = high === null ? `at least ${times(low)}` : `${times(low)} to ${times(high)}`;
  const { consistent, divide, inconsistent } = THRESHOLDS;
  return [
    `${times(estimate)} times the ${expected.toFixed(2)} logits that rounding explains (99% interval: ${interval})`,
    `Up to ${consistent} is consistent and from ${inconsistent} inconsistent, if the interval stays clear of ${divide}.`,
  ];
}

export function auditView(audit: Audit): string {
  const { run_id, verdict, reasons, evidence } = audit;
  const isExplained = (code: string): boolean => reasons.some((reason) => reason.code === code);
  const skips = skipReasons(evidence?.skipped ?? {}).filter(({ code }) => !isExplained(code));
  const limit = isExplained('mislabelled') ? undefined : LIMITS_OF_VERDICT[verdict];
  const facts = [
    ...labelled('Run', [run_id], { wraps: false }),
    ...labelled('Weights', weightsLines(audit)),
    ...labelled('Tokens', evidence ? tokenLines(evidence) : []),
    ...labelled('Noise', evidence ? noiseLines(evidence) : []),
    ...labelled(
      'Not scored',
      skips.map(({ message }) => message),
    ),
  ];
  return [
    styled('bold', prose(isExplained('mislabelled') ? MISLABELLED : HEADLINES[verdict])),
    ...reasons.map(({ message }) => prose(message, { indent: '  ' })),
    '',
    ...facts,
    ...(limit ? ['', prose(limit)] : []),
  ].join('\n');
}
