import { type Command, InvalidArgumentError } from 'commander';
import {
  collect,
  collectList,
  EXAMPLE_MODEL,
  formatOption,
  LABEL,
  OUT,
  POWER_METER,
  parseNumber,
  parseTokens,
  TIMEOUT,
  withJson,
} from '../flags.ts';
import { withQuietHeap } from '../heap.ts';
import { invoke } from '../invoke.ts';
import { addCommand } from '../usage.ts';

function collectDepths(text: string, earlier: number[] = []): number[] {
  // In 4,096 the comma is no separator of depths.
  if (/\d,0\d\d\b|\d,000/.test(text)) throw new InvalidArgumentError('Commas separate depths. Write 4096 or 4k.');
  return [...earlier, ...collectList(text).map(parseTokens)];
}

export function defineBench(program: Command): void {
  addCommand(program, 'bench', {
    summary: 'find the best quantisation and runtime for this machine',
    description:
      'Runs the standard suite on every combination of models, quantisations and runtimes, and names the best. It starts and stops the runtimes itself.',
    examples: [
      `bench --model ${EXAMPLE_MODEL} --quant Q8_0,Q4_0`,
      'bench --model a.gguf b.gguf --runtime llama-server --depth 0',
      'bench --model qwen2.5:7b-instruct --runtime ollama',
    ],
  })
    .optionsGroup('Every combination of:')
    .requiredOption('--model <refs...>', 'GGUF paths, Hugging Face names, or names that a running server knows')
    .option('--quant <types>', 'quantisations, such as Q8_0,Q4_K_M (default: Q8_0, or the file as it is)', collectList)
    .option(
      '--runtime <names>',
      'runtimes, such as native,llama-server (default: those that are installed)',
      collectList,
    )
    .option('--depth <tokens>', 'tokens of context before the prompt, such as 0,4k,16k (default: 0,4k)', collectDepths)
    .optionsGroup('How to measure:')
    .option('--reference <ref>', "also measure quality, as the divergence from this model; F16 means each model's own")
    .option('--threads <n>', "threads of each runtime (default: each one's own choice)", parseNumber)
    .option('--repetitions <n>', 'measured repetitions (default: 6, and 3 from depth 2k on)', parseNumber)
    .option('--url <url>', 'measure the server at this address, and start none')
    .option('--cooldown <seconds>', 'rest between repetitions (default: 0)', parseNumber)
    .option(...TIMEOUT)
    .option(...POWER_METER)
    .optionsGroup('Options:')
    .option('--dry-run', 'show the combinations and those that cannot run; download and start nothing')
    .option('--resume', 'go on from the last finished repetition')
    .addOption(formatOption())
    .option(...LABEL)
    .option(
      '--publish <part>',
      'also publish tokens (for an audit) or model (a name that may be private); repeat it for both',
      collect,
    )
    .option(...OUT)
    .action((options) =>
      invoke(withJson(options), async (context) => {
        const quiet = await withQuietHeap(context);
        return (await import('../commands/bench.ts')).benchCommand(options, quiet);
      }),
    );
}
