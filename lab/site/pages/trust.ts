// For one result: what was checked, by what, and what was not.
import { asSentence, signedPercent } from '../../base/phrases.ts';
import { type Content, html, type Markup } from '../../report/page/html.ts';
import type { Answer } from '../../verify/answers.ts';
import { type Catalogue, type Entry, signerOf } from '../catalogue.ts';
import { isReproduced, type Rerun } from '../reruns.ts';
import type { Result } from '../result.ts';
import { resultHref } from '../views/listing.ts';

type Outcome = 'yes' | 'no' | 'unknown';

function item(outcome: Outcome, title: string, text: Content): Markup {
  return html`<li class="${outcome}"><b>${title}</b><span>${text}</span></li>`;
}

function answered({ status, note }: Answer, yes: string, no: string): Markup {
  return status === 'passed' ? item('yes', yes, asSentence(note)) : item('unknown', no, asSentence(note));
}

function signature(result: Result, { keyNames }: Catalogue): Markup {
  const { key, verification } = result;
  if (key === null) return item('no', 'Not signed', 'It came with a signature that does not fit it.');
  // A bare file that a signed seal above it covers.
  if (!key && verification.signer.status === 'passed') return answered(verification.signer, 'Signed', '');
  if (!key) return item('unknown', 'Not signed', 'Nothing says who sealed it.');
  const whose = keyNames.has(key)
    ? 'The keeper of this site gave that name to the key'
    : 'This site has no name for the key';
  return item('yes', `Signed by ${signerOf(result, keyNames)}`, html`${whose} <code>${key}</code>.`);
}

function audit({ verification: { audit }, hasTokens }: Result): Markup {
  if (audit?.verdict === 'consistent')
    return item(
      'yes',
      'Weights audited',
      'Its tokens are what the stated weights give. That shows the weights, and not the timings.',
    );
  const why = hasTokens
    ? 'Its tokens are published, so anyone with the weights can audit it.'
    : 'Its tokens are not published.';
  // The reasons of an audit may name folders of the keeper's machine.
  const codes = audit?.reasons.map(({ code }) => code.replaceAll('_', ' ')).join(', ');
  return item('unknown', 'Not audited', codes ? `The audit was inconclusive: ${codes}. ${why}` : why);
}

function rerunLine({ entry, ratio, shortfall }: Rerun): Markup {
  const { id, machine, signer, row } = entry;
  return html`<span><a href="../${resultHref(id)}">A run of ${row.date?.slice(0, 10)}</a> on ${machine.name}${row.case && ` (${row.case})`}, ${signer ? `signed by ${signer}` : 'unsigned'}${ratio !== null && `: decode ${signedPercent(ratio - 1)}`}.${shortfall && ` It does not count: ${shortfall}.`}</span>`;
}

function reproduction(entries: readonly Entry[]): Markup {
  const lines = entries.flatMap(({ reruns }) => reruns).map(rerunLine);
  if (entries.length > 0 && entries.every(isReproduced)) return item('yes', 'Independently reproduced', lines);
  return item(
    'unknown',
    'Not independently reproduced',
    lines.length > 0 ? lines : 'No run on this site that another key signed bears it out.',
  );
}

export function trustList(result: Result, entries: readonly Entry[], catalogue: Catalogue): Markup {
  const { bytes, arithmetic, plugins, policy } = result.verification;
  const isRun = result.kind === 'extract';
  const items = [
    answered(bytes, 'Files intact', 'No checksum'),
    result.kind === 'import'
      ? item('no', 'Figures unverified', 'They are only what another tool’s file says.')
      : answered(arithmetic, 'Figures verified', 'Figures not verified'),
    plugins && item('unknown', 'Rests on a plug-in', asSentence(plugins.note)),
    policy?.status === 'passed' &&
      item('yes', 'Meets the policy', html`It passes <a href="../about.html#policy">every rule of this site</a>.`),
    signature(result, catalogue),
    isRun && [audit(result), reproduction(entries)],
  ];
  return html`<ul class="trust">${items}</ul>`;
}
