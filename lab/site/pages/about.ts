// How to read the site, and what is not on it.
import { stringify } from 'yaml';
import { percent } from '../../base/phrases.ts';
import { html, Markup } from '../../report/page/html.ts';
import type { Catalogue } from '../catalogue.ts';
import { AGREEMENT } from '../reruns.ts';
import type { LeftOut } from '../result.ts';
import { factList, groupedCount, heading, type Page, part, plainTable } from './layout.ts';

const REASONS: Record<LeftOut['reason'], string> = {
  failed_verification: 'Failed verification',
  refused_by_policy: 'Refused by the policy',
  unreadable: 'Could not be read',
  private: 'Private',
  not_shown: 'Not shown',
};

export function aboutPage({ policy }: Catalogue): Page {
  const marks = factList([
    [
      'Verified',
      'The files match their checksums, the observations are possible, and every figure follows from them. Anyone can seal edited files, so this does not show that a measurement happened.',
    ],
    [
      'Signed',
      'The holder of that key sealed these files. Anyone can make a key, so it says as much as you know of its holder.',
    ],
    [
      'Weights audited',
      'While this site was built, the published tokens were scored with the stated weights, and fit them. That shows the weights, and not the timings.',
    ],
    [
      'Reproduced',
      `Another key signed a run of the same test, weights, runtime and kind of machine, and its decode rate is within ${percent(AGREEMENT, 0)}. One person can hold two keys: the result’s page names both.`,
    ],
    ['Imported', 'Another tool’s figures, which nothing could check. They are shown, and never ranked.'],
  ]);
  const rankings = factList([
    [
      'A ranking',
      'One model at one quantisation, under one test: the same workload, case, depth, concurrency, cache, temperature and output limit.',
    ],
    [
      'A setup',
      'A kind of machine, a runtime, a file of weights and their settings. Its runs may span versions of the runtime and of the system.',
    ],
    [
      'Its figure',
      'The median of its runs’ medians, so submitting a lucky run again gains little. Every run is drawn with its least and greatest repetition.',
    ],
    ['≈', 'Its repetitions overlap those of the place above, so the order of the two may be noise.'],
    [
      '~',
      'The runtime did not time this rate, so the client did. A prefill rate by that clock includes the way to the server.',
    ],
    ['Memory and energy', 'Shown, and never ranked: each kind of machine lets them be measured differently.'],
    [
      'Not ranked',
      'A run that did not finish, failed an identity check, repeats another’s timings, names no machine, or whose figures the lab’s clock contradicts.',
    ],
  ]);
  const lines = stringify(policy ?? {})
    .trimEnd()
    .split('\n')
    .map((line) => html`${line}`.source);
  const rules = policy
    ? html`<div class="card"><pre><code>${new Markup(lines.join('\n'))}</code></pre></div>`
    : html`<p class="notice">This site was built without a policy, so it shows whatever verifies.</p>`;
  const body = html`${heading('About these results', null, 'Each result is a sealed record of every request of a benchmark. This site computes its figures again from that record, and lets you do the same.')}
    ${part('What the marks mean', null, html`<div class="card">${marks}</div>`)}
    <div id="rankings">${part('How rankings are made', null, html`<div class="card">${rankings}</div>`)}</div>
    <div id="policy">${part('The policy', policy && html`Every result here passes these rules. <a href="left-out.html">What did not</a> is listed.`, rules)}</div>`;
  return { href: 'about.html', title: 'About', section: 'about', body };
}

export function leftOutPage({ leftOut, shorten }: Catalogue): Page {
  // The name of a private run is its owner's to publish.
  const rows = leftOut.map(({ path, reason, message }) => [
    reason === 'private' ? 'A private run' : shorten(path),
    REASONS[reason],
    shorten(message),
  ]);
  const lede =
    leftOut.length > 0
      ? `No figure on this site comes from ${leftOut.length === 1 ? 'this input' : `these ${groupedCount(leftOut.length, 'input')}`}.`
      : 'Every input is on the site.';
  const body = html`${heading('Left out', null, lede)}<div class="left-out">${rows.length > 0 && plainTable('Left out', ['Input', 'Why', 'In detail'], rows)}</div>`;
  return { href: 'left-out.html', title: 'Left out', body };
}
