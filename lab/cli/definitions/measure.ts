import type { Command } from 'commander';
import { addCommand, collectPair, parseNumber } from '../flags.ts';
import { invoke } from '../invoke.ts';

export function defineRun(program: Command): void {
  addCommand(
    program,
    'run <workload>',
    'measure a workload, seal the run and publish its extract',
    'run quick --runtime native --model HuggingFaceTB/SmolLM2-135M-Instruct',
  )
    .option('--out <dir>', 'where runs/ and extracts/ go', '.')
    .option('--resume', 'go on from where the same command last stopped')
    .option('--label <key=value>', 'a label to publish with the result; repeat it for more', collectPair)
    .optionsGroup('What to measure:')
    .requiredOption('--runtime <name>', 'native')
    .option('--model <ref>', 'a GGUF path, a Hugging Face name, or the name that a server knows')
    .option('--quant <type>', 'the quantisation to pull or convert (default: Q8_0)')
    .option('--context <tokens>', 'the context of each slot', parseNumber)
    .option('--threads <n>', 'threads of a runtime that the lab starts', parseNumber)
    .option('--spec <n>', "the bundled engine's verify window: one token and up to n-1 drafts", parseNumber)
    .option('--suffix-draft <n>', 'the shortest match that may draft', parseNumber)
    .optionsGroup('How to measure:')
    .option('--warmups <n>', 'repetitions that count nowhere (default: 1)', parseNumber)
    .option('--repetitions <n>', 'measured repetitions (default: 6)', parseNumber)
    .option('--concurrency <n>', 'lanes, each of which runs every task (default: 1)', parseNumber)
    .option('--cooldown <seconds>', 'rest between repetitions (default: 0)', parseNumber)
    .option('--timeout <seconds>', 'the time that one request may take (default: 1800)', parseNumber)
    .optionsGroup('Generation:')
    .option('--max-output-tokens <n>', "replaces the workload's limits", parseNumber)
    .option('--depth <tokens>', 'tokens of context to put before every prompt', parseNumber)
    .option('--think <on|off>', "switch the model's thinking")
    .option('--seed <n>', '(default: 42)', parseNumber)
    .option('--sampling <profile>', 'greedy, recommended, coding or penalized (default: greedy)')
    .option('--temperature <t>', "this and the following replace the profile's values", parseNumber)
    .option('--top-k <n>', '0 is off', parseNumber)
    .option('--top-p <p>', '1 is off', parseNumber)
    .option('--min-p <p>', '0 is off', parseNumber)
    .option('--repeat-penalty <x>', '1 is off', parseNumber)
    .option('--presence-penalty <x>', '0 is off', parseNumber)
    .option('--frequency-penalty <x>', '0 is off', parseNumber)
    .action((workload, options) =>
      invoke(options, async (context) => (await import('../commands/run.ts')).runCommand(workload, options, context)),
    );
}

export function defineWorkloads(program: Command): void {
  addCommand(program, 'workloads', 'list the bundled workloads', 'workloads').action((options) =>
    invoke(options, async () => (await import('../commands/workloads.ts')).workloadsCommand()),
  );
}
