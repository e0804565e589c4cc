// Drafts from a file of ids, which force what is accepted.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { ensureEngine } from '../../../dist/runtimes/native/engine/build.js';

async function generate(model, { prompt, steps }, flags = []) {
  const lengths = ['--n-prompt', prompt, '--n-gen', steps + 1];
  const { stdout } = await execa(
    (await ensureEngine()).executable,
    ['--model', model, ...lengths, ...flags].map(String),
  );
  const ids = /^GEN_IDS: (.*)$/m.exec(stdout)[1].split(' ').map(Number);
  return { ids, accepted: Number(/ accepted=(\d+)/.exec(stdout)[1]) };
}

async function written({ work }, ids) {
  const path = join(work, 'script.txt');
  await writeFile(path, ids.join(' '));
  return path;
}

/** A file with the model's own output, so that every draft is right. */
export async function scriptOf(options, model, lengths) {
  const { ids } = await generate(model, lengths, options.isa ? ['--isa', options.isa] : []);
  return written(options, ids);
}

/** Bit i of `wrong` spoils the draft of token i. Token 0 is the prompt's, and the last is never drafted. */
function acceptedOf(wrong, window, last) {
  let accepted = 0;
  for (let next = 1; next < last; next++)
    for (let room = window - 1; room > 0 && next < last && !((wrong >> next) & 1); room--, next++) accepted++;
  return accepted;
}

/** Every choice of right and wrong drafts over eight tokens, which cross a span of the KV cache. */
export async function checkPatterns(options, model) {
  const lengths = { prompt: 123, steps: 9 };
  const logits = join(options.work, 'logits.f32');
  let runs = 0;
  for (const sampling of [[], ['--temperature', 1, '--top-k', 40, '--repeat-penalty', 1.1, '--seed', 7]]) {
    const flags = [...sampling, '--logits-file', logits];
    const [{ ids }, plain] = [await generate(model, lengths, flags), await readFile(logits)];
    for (const window of [2, 3, 5]) {
      for (let wrong = 0; wrong < 512; wrong += 2, runs++) {
        const script = await written(
          options,
          ids.map((id, place) => id ^ ((wrong >> place) & 1)),
        );
        const drafted = await generate(model, lengths, [...flags, '--spec', window, '--draft-file', script]);
        if (drafted.accepted !== acceptedOf(wrong, window, lengths.steps))
          throw new Error('The pattern was not forced.');
        if (drafted.ids.join() !== ids.join() || !plain.equals(await readFile(logits)))
          throw new Error(`A window of ${window} with the pattern ${wrong.toString(2)} changed the output.`);
      }
    }
  }
  console.log(`met    hybrid-tiny: the same tokens and logits in ${runs} runs with forced acceptance`);
}
