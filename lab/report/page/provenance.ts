import { basename } from 'node:path';
import { joined } from '../../base/phrases.ts';
import { shellWord } from '../../base/shell.ts';
import { ARCHIVE_NAME } from '../../seal/archive-format.ts';
import { QUESTIONS } from '../../verify/answers.ts';
import type { ComparisonTable } from '../compare/compare.ts';
import type { Source } from '../compare/row.ts';
import { bareValue, withUnit } from '../numbers.ts';
import { type Content, html, list, type Markup, section } from './html.ts';

export function anchorsOf(sources: readonly Source[]): Map<string, string> {
  return new Map(sources.map(({ id }, at) => [id, `source-${at + 1}`]));
}

/** By the names that a reader would have. Where the files lay on the author's machine stays private. */
function checkingCommand({ id, path, kind, verification }: Source): string {
  const archive = path.split(/[/\\]/).find((part) => ARCHIVE_NAME.test(part));
  if (!verification) return 'aiglab import FILE --json  # must give the digest of the source file above';
  const name = archive ?? (/\.json$/i.test(path) ? basename(path) : `extracts/${id}`);
  const publishing = kind === 'run' ? `aiglab extract ${shellWord(`runs/${id}`)} && ` : '';
  return `${publishing}aiglab verify ${shellWord(name.replace(/^-/, './-'))}`;
}

function outcome(status: string, note: string | undefined): Markup {
  return html`<span class="${status}">${status.replace('_', ' ')}</span>${note && `: ${note}`}`;
}

function sourceDetails(source: Source, label: string, anchor: string | undefined): Markup {
  const { id, kind, facts, checks, warnings, verification, declared = [] } = source;
  const entries = (pairs: [string, Content][]): Content =>
    pairs.length > 0 && html`<dl>${pairs.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
  const answers = QUESTIONS.flatMap((question): [string, Content][] => {
    const answer = verification?.[question];
    return answer ? [[question, outcome(answer.status, answer.note)]] : [];
  });
  const identity = Object.entries(checks).map(([name, { ok, ok_reason }]): [string, Content] => [
    name.replaceAll('_', ' '),
    outcome(ok === null ? 'not_checked' : ok ? 'passed' : 'failed', ok_reason),
  ]);
  const own = declared.map(({ metric, case: name, unit, median, min, max }): [string, Content] => [
    name === null ? metric : `${metric}, ${name}`,
    `${withUnit(median, unit)} (${bareValue(min, unit)} to ${bareValue(max, unit)})`,
  ]);
  const rejudged = verification?.method?.differences.map((difference) => `By today's method, ${difference}.`) ?? [];
  const passed = QUESTIONS.filter((question) => verification?.[question]?.status === 'passed');
  const status =
    kind === 'import'
      ? html`<span class="warn">imported, unverified</span>`
      : html`<span class="not_checked">${passed.join(', ')} passed</span>`;
  return html`<details id="${anchor}"><summary>${label} · ${status}</summary>
    ${entries([['Id', html`<code>${id}</code>`], ...Object.entries(facts)])}
    ${own.length > 0 && html`<h3>The runtime's own metrics: median and range</h3>`}${entries(own)}
    ${answers.length > 0 && html`<h3>Verification</h3>`}${entries(answers)}
    ${identity.length > 0 && html`<h3>Identity checks, as the run recorded them</h3>`}${entries(identity)}
    ${list([...warnings, ...rejudged], 'warn')}<pre>${checkingCommand(source)}</pre></details>\n`;
}

export function provenanceSection({ sources, rows }: ComparisonTable, labels: Map<number, string>): Markup {
  const anchors = anchorsOf(sources);
  const firstRows = new Map(rows.toReversed().map((row) => [row.source, row]));
  const labelOf = ({ id, kind, facts }: Source): string => {
    const row = firstRows.get(id);
    if (kind === 'quality') return facts.Format ?? id;
    if (kind === 'import' || !row) return joined([facts.Format, row?.hardware], ' · ') ?? id;
    return (
      joined([row.experiment, labels.get(row.id), row.point, row.depth && `depth ${row.depth}`, facts.Tested], ' · ') ??
      id
    );
  };
  const intro =
    'Verifying shows that the files agree with themselves. Anyone can seal edited files again: only a rerun shows that a measurement happened.';
  return section(
    'provenance',
    'Provenance',
    intro,
    sources.map((source) => sourceDetails(source, labelOf(source), anchors.get(source.id))),
  );
}
