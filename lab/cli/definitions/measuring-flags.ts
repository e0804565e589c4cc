// The flags that `run` and `load` share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { findAmbiguity } from '../../files/json-scan.ts';
import { RUNTIMES } from '../../runtimes/registry.ts';
import { flagOf, type Setting } from '../../runtimes/settings.ts';
import { collect, collectPair, parseNumber } from '../flags.ts';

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

function addRuntimeFlags(command: Command): void {
  for (const { heading = 'Options:', settings } of RUNTIMES.flatMap(([, adapter]) => adapter.settings)) {
    for (const [key, { kind = 'text', value, help }] of Object.entries(settings)) {
      if (!help || command.options.some(({ long }) => long === flagOf(key))) continue;
      const option = new Option(`${flagOf(key)} ${value}`.trim(), help).helpGroup(heading);
      const parse = PARSERS[kind];
      command.addOption(parse ? option.argParser(parse) : option);
    }
  }
}

export function addSubjectFlags(command: Command): Command {
  const ids = RUNTIMES.map(([id]) => id);
  command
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
  addRuntimeFlags(command);
  return command;
}

export function addRequestFlags(command: Command): Command {
  return command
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
    .option('--frequency-penalty <x>', '0 is off', parseNumber);
}

/** The flags, with the command to start if there is one. A mistyped flag's value must not be taken for a program. */
export function withProgram<Flags>(flags: Flags, command: string[], self: Command): Flags {
  if (command.length === 0) return flags;
  if (process.argv.at(-command.length - 1) !== '--')
    self.error(`"${command[0]}" is one argument too many. A command to start goes last, after --.`);
  return { ...flags, command };
}
