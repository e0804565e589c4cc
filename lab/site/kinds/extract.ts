import { joined } from '../../base/phrases.ts';
import type { Extract } from '../../record/generated/extract.ts';
import { fromExtract } from '../../report/compare/from-extract.ts';
import { marksOf } from '../../review/copies.ts';
import type { Verified } from '../../verify/answers.ts';
import type { Described } from '../result.ts';

export function describeExtract(opened: Verified, extract: Extract): Described {
  const { source, rows } = fromExtract(opened, extract, { named: [], keepsSamples: false });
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
  };
}
