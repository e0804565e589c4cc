import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LIMITS } from '../../lab/base/limits.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const schema = (name) => JSON.parse(read(`schemas/${name}.schema.json`));
const { properties: flags } = schema('settings');
const { properties: loadFlags } = schema('load-settings');
const { properties: workload, $defs } = schema('workload');

/** For each row of the page's tables of limits: how it begins, and its numbers, as keys of LIMITS or from a schema. */
const ROWS = [
  ['A YAML file', 'yamlMib', 'yamlTokens', 'yamlLevels'],
  ['Its aliases', 'yamlAliases', 'yamlExpandedMib'],
  ['A file of prompts', 'workloadTextMib'],
  ['Its rows', 'rows', 'columns', 'options', 'followUps'],
  ['Parquet', 'parquetValues', 'parquetHeapMib', 'parquetSeconds'],
  ['A table', 'columns', 'tableRowMib', 'headerLines'],
  ['A `tokens_file`', 'tokenIds'],
  ['`prompt_tokens`', 'promptTokens', 'fillerTokens'],
  ['`--depth`', flags.depth.maximum, flags.context.maximum, flags.max_output_tokens.maximum],
  ['Tools', workload.tools.maxItems, workload.max_turns.maximum, $defs.task.properties.follow_ups.maxItems],
  ['A regular expression', 'checkSeconds'],
  ['A run', flags.concurrency.maximum, flags.warmups.maximum, flags.repetitions.maximum, 'attempts'],
  ['`--publish tokens`', 'publishedTokens'],
  ['An audit', 'auditTokens', 'auditReadTokens'],
  [
    'An experiment',
    'cells',
    schema('experiment-definition').properties.pairs.maximum,
    'experimentRepetitions',
    'experimentWorkloadsMib',
  ],
  ['A load test', 'loadRequests', 'loadRate', loadFlags.rate.maxItems, loadFlags.duration.maximum, 'traceHours'],
  ['Its steps', 'openSessions', 'loadMemoryMib'],
  ['`aiglab quality`', 'qualityModels', 'qualityTokens', 'promptTokens', 'workloadTextMib'],
  ['JSON', 'jsonMib', 'jsonLevels', 'jsonValues'],
  ['A checksum file', 'manifestMib', 'sealedFileMib'],
  ['A signers file', 'signersMib', 'signatureKib'],
  ['A folder', 'searchLevels'],
  ['An archive', 'archiveMib', 'archiveEntries', 'archiveLevels'],
  ['A file to import', 'importMib', 'importResults', 'importRows', 'importCells'],
  ['What an import', 'importLevels', 'importRowCharacters'],
  ["A server's answer", 'httpHeadKib', 'httpBodyMib'],
  ['A stream', 'streamMessageMib', 'toolCalls'],
  ["A command's output", 'commandOutputMib', 'tokenIds'],
  ['That output, or a file to import', 'outputObjects', 'outputRecords', 'recordFields'],
  ["A GGUF's header", 'ggufHeaderMib', 'ggufEntries', 'ggufListItems'],
  ['A checkpoint', 'checkpointJsonMib', 'safetensorsHeaderBytes'],
  ['A chat template', 'templateSeconds'],
];

test('the page states every limit, as the code has it', () => {
  const [page] = /^## Limits$.*?^## /ms.exec(read('docs/reference.md'));
  const rows = [...page.matchAll(/^\| (?!Input|-)(.+?) \| (.+) \|$/gm)].map(([, input, limit]) => [
    input,
    ...limit.match(/\d+(,\d{3})*/g).map((number) => Number(number.replaceAll(',', ''))),
  ]);
  expect(rows).toEqual(
    ROWS.map(([start, ...limits]) => [expect.stringMatching(`^${start}`), ...limits.map((own) => LIMITS[own] ?? own)]),
  );
  expect(ROWS.flat()).toEqual(expect.arrayContaining(Object.keys(LIMITS)));
  expect($defs.task.properties.prompt_tokens.maximum).toBe(LIMITS.promptTokens);
});
