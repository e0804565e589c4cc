import { type Command, InvalidArgumentError } from 'commander';
import { findAmbiguity } from '../../files/json-scan.ts';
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

export function defineRun(program: Command): void {
  addCommand(
    program,
    'run <workload> [command...]',
    'measure a workload, seal the run and publish its extract',
    'run quick --runtime native --model HuggingFaceTB/SmolLM2-135M-Instruct',
  )
    .option('--out <dir>', 'where runs/ and extracts/ go', '.')
    .option('--resume', 'go on from where the same command last stopped')
    .option('--label <key=value>', 'a label to publish with the result; repeat it for more', collectPair)
    .option('--publish <part>', 'also publish command, extra_body or a variable of --env; repeat it for more', collect)
    .optionsGroup('What to measure:')
    .requiredOption('--runtime <name>', 'native, ollama, llama-server, openai or command')
    .option('--model <ref>', 'a GGUF path, a Hugging Face name, or the name that a server knows')
    .option('--quant <type>', 'the quantisation to pull or convert (default: Q8_0)')
    .option('--context <tokens>', 'the context of each slot', parseNumber)
    .option('--threads <n>', 'threads of Ollama, or of a runtime that the lab starts', parseNumber)
    .option('--artifact <path>', 'the weights, where the runtime does not name them')
    .optionsGroup("The bundled engine's drafts:")
    .option('--spec <n>', 'the verify window: one token and up to n-1 drafts', parseNumber)
    .option('--suffix-draft <n>', 'the shortest match with earlier text that may draft (default: 3)', parseNumber)
    .option('--spec-min-p <p>', 'the confidence that the draft layer needs in a draft (default: 0)', parseNumber)
    .option('--mtp-gguf <file>', "the draft layer, if not the model's own")
    .option('--drafter <name>', 'suffix or layer alone (default: a suffix match, or else any draft layer)')
    .optionsGroup("The bundled engine's experts:")
    .option('--arena-mb <n>', 'MiB of experts to hold; the rest are read from disk (default: what fits)', parseNumber)
    .option('--prefetch <n>', "how many of a token's likeliest next experts to read ahead (default: 2)", parseNumber)
    .option('--io-threads <n>', 'threads that read experts (default: 4)', parseNumber)
    .option('--expert-profile <file>', 'begin with the experts that this profile ranks highest')
    .option('--write-expert-profile <file>', 'write how often each expert was chosen')
    .optionsGroup('A server that is running (a key comes from OPENAI_API_KEY):')
    .option('--url <url>', 'its address, with or without /v1 (default: the usual one of Ollama or llama-server)')
    .option('--pid <pid>', "the process that holds the model, if it is not the port's owner", parseNumber)
    .option('--container <name>', 'the Docker or Podman container that holds the model')
    .option('--server-host <file>', '`aiglab host --json` of the machine that it runs on, if that is another')
    .option('--allow-unload', "let the lab unload Ollama's other models")
    .optionsGroup('A runtime that the lab starts (its command goes last, after --):')
    .option('--launch', 'start llama-server or Ollama on the model, and stop it afterwards')
    .option('--env <name=value>', 'a variable for it; repeat it for more', collectPair)
    .option('--cwd <dir>', 'the folder that it runs in')
    .option('--ready <url>', 'an address or a path that answers 200 once it is ready')
    .optionsGroup('How to measure:')
    .option('--limit <n>', 'run a sample of n tasks, drawn with --seed', parseNumber)
    .option('--warmups <n>', 'repetitions that count nowhere (default: 1)', parseNumber)
    .option('--repetitions <n>', 'measured repetitions (default: 6)', parseNumber)
    .option('--concurrency <n>', 'lanes, each of which runs every task (default: 1)', parseNumber)
    .option('--cooldown <seconds>', 'rest between repetitions (default: 0)', parseNumber)
    .option('--timeout <seconds>', 'the time that one request may take (default: 1800)', parseNumber)
    .optionsGroup('Generation:')
    .option('--max-output-tokens <n>', "replaces the workload's limits", parseNumber)
    .option('--depth <tokens>', 'tokens of context to put before every prompt', parseNumber)
    .option('--think <on|off>', "switch the model's thinking")
    .option('--extra-body <json>', "further fields for a server's requests; null leaves one out", parseObject)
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
