// The flags that `run` and `load` share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { findAmbiguity } from '../../files/json-scan.ts';
import { RUNTIMES } from '../../runtimes/registry.ts';
import { flagOf, type Setting } from '../../runtimes/settings.ts';
import { collect, collectPair, LABEL, OUT, POWER_METER, parseNumber, parseTokens, TIMEOUT } from '../flags.ts';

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

/** They come last in the help, since each serves only some runtimes. */
export function addRuntimeFlags(command: Command): Command {
  for (const { heading = 'Options:', settings } of RUNTIMES.flatMap(([, adapter]) => adapter.settings)) {
    for (const [key, { kind = 'text', value, help }] of Object.entries(settings)) {
      if (!help || command.options.some(({ long }) => long === flagOf(key))) continue;
      const option = new Option(`${flagOf(key)} ${value}`.trim(), help).helpGroup(heading);
      const parse = PARSERS[kind];
      command.addOption(parse ? option.argParser(parse) : option);
    }
  }
  return command;
}

export function addSubjectFlags(command: Command, publishable: string): Command {
  const ids = RUNTIMES.map(([id]) => id).filter((id) => id !== 'native');
  return command
    .option(...OUT)
    .option('--resume', 'go on from where the same command last stopped')
    .option(...LABEL)
    .option(
      '--publish <part>',
      `also publish ${publishable}, command, extra_body or a variable of --env; repeat it for more`,
      collect,
    )
    .optionsGroup('What to measure:')
    .requiredOption('--runtime <name>', `native (the bundled engine), ${ids.slice(0, -1).join(', ')} or ${ids.at(-1)}`)
    .option('--model <ref>', 'a GGUF path, a Hugging Face name, or the name that a server knows')
    .option('--quant <type>', 'the quantisation to pull or convert (default: Q8_0)')
    .option('--context <tokens>', 'the context that each request may fill', parseTokens)
    .option('--threads <n>', 'threads of Ollama, or of a runtime that the lab starts', parseNumber);
}

export function addRequestFlags(command: Command): Command {
  return command
    .option(...TIMEOUT)
    .option(...POWER_METER)
    .optionsGroup('Generation:')
    .option('--max-output-tokens <n>', "the longest answer, in place of the workload's limits", parseNumber)
    .option('--depth <tokens>', 'tokens of context to put before every prompt, such as 4k', parseTokens)
    .option('--think <on|off>', "switch the model's thinking")
    .option('--seed <n>', 'the seed of sampling, and of every random draw (default: 42)', parseNumber)
    .option('--sampling <profile>', 'greedy, recommended, coding or penalized (default: greedy)')
    .option('--temperature <t>', "replaces the profile's temperature; 0 is greedy", parseNumber)
    .option('--top-k <n>', 'sample among the n likeliest tokens; 0 is off', parseNumber)
    .option('--top-p <p>', 'sample among the tokens that make up this probability; 1 is off', parseNumber)
    .option('--min-p <p>', "drop tokens below this share of the likeliest one's probability; 0 is off", parseNumber)
    .option('--repeat-penalty <x>', 'a factor against recent tokens; 1 is off', parseNumber)
    .option('--presence-penalty <x>', 'taken from the logit of a token that has occurred; 0 is off', parseNumber)
    .option(
      '--frequency-penalty <x>',
      'taken from the logit for each time that a token has occurred; 0 is off',
      parseNumber,
    );
}

/** The flags, with the command to start if there is one. A mistyped flag's value must not be taken for a program. */
export function withProgram<Flags>(flags: Flags, command: string[], self: Command): Flags {
  if (command.length === 0) return flags;
  if (process.argv.at(-command.length - 1) !== '--')
    self.error(`"${command[0]}" is one argument too many. A command to start goes last, after --.`);
  return { ...flags, command };
}
