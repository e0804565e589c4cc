import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../../base/limits.ts';
import { prepareExtractsFolder } from '../../files/output-folders.ts';
import { describeViolation, violationsOf } from '../../files/schema.ts';
import { sha256 } from '../../files/sha256.ts';
import { decodeText, readBytes } from '../../files/text.ts';
import { nameFilter, privateWords } from '../../record/allowlist/names.ts';
import { IMPORT_FILE } from '../../record/file-names.ts';
import type { Import } from '../../record/generated/import.ts';
import validateImport from '../../record/generated/import.validate.js';
import { writeSealedFolder } from '../../seal/seal.ts';
import { jsonObjectsIn } from '../engine-output/embedded-json.ts';
import { excessOf } from '../engine-output/excess.ts';
import { importAbRuns } from './ab-runs.ts';
import { importAiperfCsv } from './aiperf/csv.ts';
import { importAiperfJson } from './aiperf/json.ts';
import { importBatchedBenchJson, importBatchedBenchTable } from './batched-bench/output.ts';
import { importEngineLog } from './engine-log.ts';
import { importGuidellmCsv } from './guidellm/csv.ts';
import { importGuidellmJson } from './guidellm/json.ts';
import { importHttpBench } from './http-bench.ts';
import { importLlamaBenchMarkdown } from './llama-bench/markdown.ts';
import { importLlamaBenchCsv, importLlamaBenchJson } from './llama-bench/records.ts';
import { importBenchyJson } from './llama-benchy/json.ts';
import { importBenchyTable } from './llama-benchy/table.ts';
import { importMlx } from './mlx-lm.ts';
import { importOllama } from './ollama.ts';
import { publishable } from './publishable.ts';
import { checkResultCount, type Importer, importError } from './result.ts';
import { importSweep } from './sweep.ts';
import { importVllm } from './vllm/output.ts';

/** An importer runs on every file that matches its pattern, since one post may hold the output of several tools. */
const IMPORTERS: readonly [pattern: RegExp, importer: Importer][] = [
  [/"build_commit"|"avg_ts"/, importLlamaBenchJson],
  [/avg[ _-]ts(?!"\s*:)/i, importLlamaBenchCsv],
  [/t\/s/i, importLlamaBenchMarkdown],
  [/s[ _-](pp|tg)/i, importBatchedBenchTable],
  [/"n_kv_max"|"speed_tg"/, importBatchedBenchJson],
  [/"response_size"/, importBenchyJson],
  [/t\/s|test[ _-]name/i, importBenchyTable],
  [/total duration:|eval (count|rate):|ollama run/i, importOllama],
  [/"tokenizer_id"|"output_throughput"|Serving Benchmark Result/, importVllm],
  [/"generative_benchmark"/, importGuidellmJson],
  [/run[ _-]id/i, importGuidellmCsv],
  [/request_(count|throughput)"\s*:\s*\{/, importAiperfJson],
  [/request[ _-](count|latency)/i, importAiperfCsv],
  [/Timing with prompt_tokens=|generation_tps=|tokens-per-sec/, importMlx],
  [/"variant"/, importAbRuns],
  [/_RESULT/, importEngineLog],
  [/"ttft_s"/, importHttpBench],
  [/tok(ens)?\/s/i, importSweep],
];

/** Detects the format by the content. `path` only names the file in errors. */
export function importBytes(bytes: Buffer, path: string): Import {
  const refuse = (problem: string, remedy: string): Error => importError(`${path} ${problem}.`, remedy);
  const text = stripVTControlCharacters(decodeText(bytes, path)).normalize('NFKC');
  if (text.trim() === '')
    throw refuse('is empty', 'Check that the benchmark finished, and wrote its results to this file.');
  const excess = excessOf(text);
  if (excess) throw refuse(`holds ${excess}`, 'Split the file.');
  const file = { path, text, objects: jsonObjectsIn(text) };
  if (file.objects.some(({ schema }) => /^aig(lab)?\./.test(String(schema)))) {
    throw refuse(
      "is in one of the lab's own formats",
      'Give it, or its folder, to verify, compare or report as it is.',
    );
  }
  const found = IMPORTERS.flatMap(([pattern, importer]) => (pattern.test(text) ? importer(file) : []));
  checkResultCount(found.length, path);
  const names = nameFilter(privateWords());
  const results = found.map((result) => publishable(result, names));
  if (!results[0]) {
    throw refuse(
      'holds no result in a format that aiglab knows',
      "It reads llama.cpp's benchmarks, llama-benchy, ollama run --verbose, vLLM, sglang, GuideLLM, AIPerf, mlx-lm and the formats in docs/comparing.md.",
    );
  }
  if (results.every(({ status }) => status === 'unread')) {
    const [{ message = '' } = {}] = results[0].flags;
    throw importError(
      `${path} holds no result that can be read. ${message}`,
      "Import the tool's own, unedited output.",
    );
  }
  const digest = sha256(bytes);
  const imported: Import = {
    schema: 'aiglab.import/1',
    id: `imported-${results[0].format}-${digest.slice(0, 12)}`,
    origin: 'imported',
    verified: false,
    source: { digest: `sha256:${digest}`, bytes: bytes.length },
    results,
  };
  const [violation] = violationsOf(validateImport, imported);
  if (!violation) return imported;
  throw refuse(`cannot be imported: ${describeViolation(violation)}`, "Import the tool's own, unedited output.");
}

/** Reads another tool's result file, and writes nothing. */
export async function readImport(path: string): Promise<Import> {
  return importBytes(await readBytes(path, LIMITS.importMib), path);
}

/** Publishes a result file as `<out>/extracts/<id>/`. The same file always gives the same folder. */
export async function importFile(path: string, out = '.'): Promise<{ folder: string; imported: Import }> {
  const imported = await readImport(path);
  const folder = join(await prepareExtractsFolder(out), imported.id);
  await writeSealedFolder(folder, { [IMPORT_FILE]: imported });
  return { folder, imported };
}
