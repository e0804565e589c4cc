import { type Command, InvalidArgumentError } from 'commander';
import { addCommand, choiceOption, collectPair, parseNumber } from '../flags.ts';
import { withQuietHeap } from '../heap.ts';
import { invoke } from '../invoke.ts';

/** `A,B`, and the flag may be repeated. */
function collectList(text: string, earlier: string[] = []): string[] {
  const items = text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
  if (items.length === 0) throw new InvalidArgumentError('Give one or more, with commas between them.');
  return [...earlier, ...items];
}

function collectDepths(text: string, earlier: number[] = []): number[] {
  // In 4,096 the comma is no separator of depths.
  if (/\d,0\d\d\b|\d,000/.test(text)) throw new InvalidArgumentError('Commas separate depths. Write 4096 or 4k.');
  const depths = collectList(text).map((item) => {
    const [, number, kilo] = /^(\d+(?:\.\d+)?)(k?)$/i.exec(item) ?? [];
    const depth = Number(number) * (kilo ? 1024 : 1);
    if (!Number.isInteger(depth)) throw new InvalidArgumentError('Give whole numbers of tokens, such as 0,4k,16k.');
    return depth;
  });
  return [...earlier, ...depths];
}

export function defineBench(program: Command): void {
  addCommand(
    program,
    'bench',
    'run the standard suite on models, quantisations and runtimes, and name the best',
    'bench --model HuggingFaceTB/SmolLM2-135M-Instruct --quant Q8_0,Q4_0',
  )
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
    .option('--timeout <seconds>', 'the time that one request may take (default: 1800)', parseNumber)
    .option('--power-meter <command>', 'a shell command that keeps printing the watts at the wall, one number a line')
    .optionsGroup('Options:')
    .option('--dry-run', 'show the combinations and those that cannot run; download and start nothing')
    .option('--resume', 'go on from the last finished repetition')
    .addOption(
      choiceOption('--format <format>', 'how to print the table', ['table', 'markdown', 'csv', 'json']).default(
        'table',
      ),
    )
    .option('--label <key=value>', 'a label to publish with the results; repeat it for more', collectPair)
    .option('--out <dir>', 'where runs/ and extracts/ go', '.')
    .action((options) =>
      invoke({ json: options.json || options.format === 'json' }, async (context) => {
        const quiet = await withQuietHeap(context);
        return (await import('../commands/bench.ts')).benchCommand(options, quiet);
      }),
    );
}
