import { type Command, InvalidArgumentError, Option } from 'commander';
import { findAmbiguity } from '../../files/json-scan.ts';
import { RUNTIMES } from '../../runtimes/registry.ts';
import { flagOf, type Setting } from '../../runtimes/settings.ts';
import { addCommand, collect, collectPair, parseNumber } from '../flags.ts';
import { withQuietHeap } from '../heap.ts';
import { invoke } from '../invoke.ts';

function parseObject(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`Give a JSON object, such as '{"stop": ["END"]}'.`);
  }
  const ambiguity = findAmbiguity(text);
  if (ambiguity) throw new InvalidArgumentError(`It is JSON, but ${ambiguity.problem}.`);
  return value;
}

const PARSERS: { [Kind in NonNullable<Setting['kind']>]?: (text: string) => unknown } = {
  number: parseNumber,
  pairs: collectPair,
  json: parseObject,
};

function addRuntimeFlags(run: Command): void {
  for (const { heading = 'Options:', settings } of RUNTIMES.flatMap(([, adapter]) => adapter.settings)) {
    for (const [key, { kind = 'text', value, help }] of Object.entries(settings)) {
      if (!help || run.options.some(({ long }) => long === flagOf(key))) continue;
      const option = new Option(`${flagOf(key)} ${value}`.trim(), help).helpGroup(heading);
      const parse = PARSERS[kind];
      run.addOption(parse ? option.argParser(parse) : option);
    }
  }
}

export function defineRun(program: Command): void {
  const ids = RUNTIMES.map(([id]) => id);
  const run = addCommand(
    program,
    'run <workload> [command...]',
    'measure a workload, seal the run and publish its extract',
    'run quick --runtime native --model HuggingFaceTB/SmolLM2-135M-Instruct',
  )
    .option('--out <dir>', 'where runs/ and extracts/ go', '.')
    .option('--resume', 'go on from where the same command last stopped')
    .option('--label <key=value>', 'a label to publish with the result; repeat it for more', collectPair)
    .option(
      '--publish <part>',
      'also publish model (its name), tokens (for an audit), command, extra_body or a variable of --env; repeat it for more',
      collect,
    )
    .optionsGroup('What to measure:')
    .requiredOption('--runtime <name>', `${ids.slice(0, -1).join(', ')} or ${ids.at(-1)}`)
    .option('--model <ref>', 'a GGUF path, a Hugging Face name, or the name that a server knows')
    .option('--quant <type>', 'the quantisation to pull or convert (default: Q8_0)')
    .option('--context <tokens>', 'the context of each slot', parseNumber)
    .option('--threads <n>', 'threads of Ollama, or of a runtime that the lab starts', parseNumber);
  addRuntimeFlags(run);
  run
    .optionsGroup('How to measure:')
    .option('--limit <n>', 'run a sample of n tasks, drawn with --seed', parseNumber)
    .option('--warmups <n>', 'repetitions that count nowhere (default: 1)', parseNumber)
    .option('--repetitions <n>', 'measured repetitions (default: 6)', parseNumber)
    .option('--concurrency <n>', 'lanes, each of which runs every task (default: 1)', parseNumber)
    .option('--cooldown <seconds>', 'rest between repetitions (default: 0)', parseNumber)
    .option('--timeout <seconds>', 'the time that one request may take (default: 1800)', parseNumber)
    .option('--power-meter <command>', 'a shell command that keeps printing the watts at the wall, one number a line')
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
    .action((workload, command, options, self) => {
      // A mistyped flag's value must not be taken for a program to start.
      if (command.length > 0 && process.argv.at(-command.length - 1) !== '--')
        self.error(`"${command[0]}" is one argument too many. A command to start goes last, after --.`);
      const flags = { ...options, ...(command.length > 0 && { command }) };
      return invoke(options, async (context) => {
        const quiet = await withQuietHeap(context);
        return (await import('../commands/run.ts')).runCommand(workload, flags, quiet);
      });
    });
}

export function defineWorkloads(program: Command): void {
  addCommand(program, 'workloads', 'list the bundled workloads', 'workloads').action((options) =>
    invoke(options, async () => (await import('../commands/workloads.ts')).workloadsCommand()),
  );
}
