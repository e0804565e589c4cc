import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { examine } from '../../../dist/audit/examine.js';
import { replayOf } from '../../../dist/audit/prompts.js';
import { openRecording } from '../../../dist/audit/recording.js';
import { inspectModel } from '../../../dist/models/inspect.js';
import { extractOf, modelFile } from './collect.js';

const TOKENS = 1000;

const scoresPath = (folder, { id }, claim) => join(folder, 'scores', `${id}-as-${claim.model}-${claim.quant}.json`);

export function storedScores(folder, own, claim) {
  const path = scoresPath(folder, own, claim);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

/** Scores a run with the file that is claimed, and keeps every margin, so that judging again costs nothing. */
export async function score(folder, own, claim) {
  const { recording } = await openRecording(extractOf(folder, own), {});
  const replay = await replayOf(recording.workload, recording.config);
  const model = await inspectModel(await modelFile(folder, claim.model, claim.quant));
  const examined = await examine({ recording, replay, model }, { tokens: TOKENS, threads: 1 });
  mkdirSync(join(folder, 'scores'), { recursive: true });
  writeFileSync(scoresPath(folder, own, claim), JSON.stringify(examined));
}
