// What the site shows of each kind of result. A kind that is missing here is listed as left out.
import { cellLabel } from '../../analysis/experiment.ts';
import { count, percent } from '../../base/phrases.ts';
import type { Experiment } from '../../record/generated/experiment.ts';
import type { Extract } from '../../record/generated/extract.ts';
import type { Import } from '../../record/generated/import.ts';
import type { Quality } from '../../record/generated/quality.ts';
import { shortDigests } from '../../report/compare/differences.ts';
import { metricName } from '../../report/compare/figures.ts';
import { loadExtract } from '../../report/compare/from-extract.ts';
import { loadImport } from '../../report/compare/from-import.ts';
import { joined, knownTexts, NO_CONDITIONS, rowOf } from '../../report/compare/row.ts';
import { formatBytes, formatNumber } from '../../report/numbers.ts';
import { describeText, formatDivergence, modelLabel, shortLabels } from '../../report/quality.ts';
import { marksOf } from '../../review/copies.ts';
import type { Verified } from '../../verify/answers.ts';
import type { Result, Table } from '../result.ts';

type Own = 'id' | 'path' | 'verification' | 'key' | 'download' | 'experiment';
export type Described = Omit<Result, Own>;

const NOTHING = { rows: [], tables: [], facts: {}, checks: {}, warnings: [] };

function ofExtract(opened: Verified, extract: Extract): Described {
  const { source, rows } = loadExtract(opened, extract, { named: [], keepsSamples: false });
  const { record } = opened.detail ?? {};
  const { facts, checks, warnings } = source;
  const { run_id: name, runtime } = extract;
  const needs = [
    (runtime.id === 'command' || runtime.id.startsWith('plugin:')) && '--runtime NAME',
    runtime.id === 'openai' && '--url URL',
    record && !record.workload.bundled && !record.workload.definition && '--workload FILE',
  ];
  return {
    ...{ kind: 'extract', name, rows, tables: [], facts, checks, warnings },
    reproduce: joined([`aiglab reproduce extracts/${name}`, ...needs]) ?? '',
    marks: marksOf(extract),
    isDetailed: record !== undefined,
    isSynthetic: record?.identity.model.synthetic === true,
    isIncomplete: extract.runtime_completion.status === 'incomplete',
    hasTokens: record?.transcripts !== undefined,
    weightsBytes: record?.identity.model.size_bytes ?? null,
  };
}

function ofImport({ path, verification }: Verified, imported: Import): Described {
  const { source, rows } = loadImport(imported, path, verification);
  return { ...NOTHING, kind: 'import', name: imported.id, rows, facts: source.facts, warnings: source.warnings };
}

function ofExperiment({ id, started_at, design, cells, comparisons }: Experiment): Described {
  const times = (ratio: number): string => `${ratio.toFixed(3)}×`;
  const verdicts: Table = {
    title: 'Verdicts',
    note: `Each variant over ${design.baseline}, from interleaved pairs.`,
    head: ['Variant', 'Metric', 'Verdict', 'Ratio', 'Interval', 'Pairs'],
    rows: comparisons.map((own) => [
      joined([cellLabel(own), own.case], ', ') ?? '',
      metricName(own.metric),
      joined([own.verdict.replaceAll('_', ' '), own.reason], ': ') ?? '',
      own.ratio === null ? '–' : times(own.ratio),
      own.interval ? `${own.interval.map(times).join(' to ')} at ${percent(own.level)}` : '–',
      String(own.pairs),
    ]),
  };
  const unfinished = cells.filter(({ status }) => status !== 'completed');
  const notPassed: Table = {
    title: 'Not run, or not finished',
    head: ['Cell', 'Why'],
    rows: unfinished.map((cell) => [
      cellLabel(cell),
      joined([cell.status.replaceAll('_', ' '), cell.reason], ': ') ?? '',
    ]),
  };
  return {
    ...{ ...NOTHING, kind: 'experiment', name: id },
    tables: [verdicts, notPassed].filter(({ rows }) => rows.length > 0),
    facts: { Tested: started_at.slice(0, 10), Design: count(cells.length, 'cell') },
    runs: cells.filter(({ run }) => run).length,
  };
}

function ofQuality(quality: Quality): Described {
  const { id, record, analysis } = quality;
  const { reference, candidates, text, engine, harness } = record;
  const labels = shortLabels(record);
  const within = (low?: string | false | null, high?: string | false | null): string =>
    low && high ? ` (${low} to ${high})` : '';
  const table: Table = {
    title: `Against ${modelLabel(reference.model)}`,
    note: 'KL divergence is in nats, and lower is closer to the reference. Intervals are at 95%.',
    head: ['Weights', 'Size', 'Mean KL', 'Same top token', 'Perplexity', 'Digest'],
    rows: analysis.results.map(({ kl, same_top, same_top_interval: top, perplexity }, at) => {
      const { size_bytes, digest } = candidates[at]?.model ?? {};
      return [
        labels[at] ?? '',
        size_bytes ? formatBytes(size_bytes) : '–',
        formatDivergence(kl.mean) +
          within(kl.low !== null && formatDivergence(kl.low), kl.high !== null && formatDivergence(kl.high)),
        percent(same_top) + within(top && percent(top.low), top && percent(top.high)),
        formatNumber(perplexity),
        shortDigests(digest ?? '–'),
      ];
    }),
  };
  const rows = candidates.map(({ model }) =>
    rowOf(id, {
      ...{ model: model.name ?? model.ref, quantization: model.quantization, runtime: 'native' },
      date: new Date(record.started_at).toISOString(),
      conditions: { ...NO_CONDITIONS, weights: model.digest, workload: `quality on ${describeText(text)}` },
    }),
  );
  return {
    ...{ ...NOTHING, kind: 'quality', name: id, rows, tables: [table], quality },
    summaries: analysis.results.map(
      ({ kl }) => `KL ${formatDivergence(kl.mean)} against ${reference.model.quantization ?? 'its reference'}`,
    ),
    facts: knownTexts({
      Tested: record.started_at.slice(0, 10),
      Reference: joined([modelLabel(reference.model), reference.model.digest], ', '),
      'Its perplexity': formatNumber(analysis.reference.perplexity),
      Text: `${analysis.tokens.toLocaleString('en-US')} tokens of ${describeText(text)}`,
      'Scored by': joined(['aiglab engine', engine.version, engine.backend]),
      Harness: joined([harness.name, harness.version, harness.git_commit.value?.slice(0, 12)]),
    }),
    reproduce: `aiglab reproduce extracts/${id}${text.corpus === null ? ' --text FILE' : ''}`,
    isSynthetic: candidates.some(({ model }) => model.synthetic),
  };
}

export function describe(opened: Verified): Described | undefined {
  const { extract, imported, experiment, quality } = opened;
  if (quality) return ofQuality(quality);
  if (extract) return ofExtract(opened, extract);
  if (imported) return ofImport(opened, imported);
  return experiment && ofExperiment(experiment);
}
