// What `--help` says of a command, and what is said when its arguments are wrong.
import { type Command, type CommanderError, Help, type HelpConfiguration } from 'commander';
import { LabError } from '../base/errors.ts';
import { asSentence } from '../base/phrases.ts';
import { didYouMean } from '../base/suggest.ts';

export interface Usage {
  /** One line, for the list of commands. */
  summary: string;
  /** The command's own help, where the summary is not enough. */
  description?: string;
  /** Printed after the flags, line for line. */
  details?: string;
  /** Without the leading `aiglab`. The first is also shown to someone who left something out. */
  examples: [string, ...string[]];
}

const GENERAL_FLAGS = 'Options:';

export const HELP_LAYOUT: HelpConfiguration = {
  minWidthToWrap: 20,
  // With their arguments, the names would leave no room for a summary on one line.
  subcommandTerm: (command) => command.name(),
  groupItems(all, visible, headingOf) {
    const groups = [...new Help().groupItems(all, visible, headingOf)];
    return new Map(groups.toSorted(([a], [b]) => Number(a === GENERAL_FLAGS) - Number(b === GENERAL_FLAGS)));
  },
};

const nameOf = (command: Command): string => (command.parent ? `${nameOf(command.parent)} ` : '') + command.name();
/** As it stands in a message, after the `aiglab:` that begins every error. */
const subjectOf = (command: Command): string => nameOf(command).replace('aiglab ', '');
const below = (command: Command): Command[] => command.commands.flatMap((own) => [own, ...below(own)]);

function unknownCommand(parent: Command, given: string): [string, string] {
  // `pull` is `model pull`, and `benchmark` is `bench`.
  const meant = below(parent).find((own) => given.startsWith(own.name()));
  const names = parent.commands.map((own) => own.name());
  const hint = meant ? `Did you mean "${nameOf(meant)}"?` : didYouMean(given, names);
  return [`There is no command "${given}".`, hint ?? `${nameOf(parent)} --help lists the commands.`];
}

function unknownFlag(command: Command, flag: string): [string, string] {
  const flagsOf = ({ options }: Command): string[] => options.flatMap(({ long }) => long ?? []);
  const owners = (command.parent ?? command).commands.filter((own) => flagsOf(own).includes(flag));
  const elsewhere = owners.length > 0 && `It is a flag of: ${owners.map((own) => own.name()).join(', ')}.`;
  if (elsewhere && !command.parent) return [`${flag} comes before the command.`, 'Put it after the command.'];
  // One dash too few is a likelier mistake than a short flag.
  const hints = [didYouMean(flag.replace(/^-+/, '--'), flagsOf(command)), elsewhere].filter(Boolean);
  return [
    `${subjectOf(command)} has no flag ${flag}.`,
    hints.join(' ') || `${nameOf(command)} --help lists its flags.`,
  ];
}

/** Commander names a missing flag before a mistyped one, though the second is often the cause of the first. */
function firstUnknownFlag({ args }: Command): string | undefined {
  const end = process.argv.indexOf('--');
  const ownWords = end === -1 ? process.argv : process.argv.slice(0, end);
  return args.find((word) => /^--?[a-z]/i.test(word) && ownWords.includes(word))?.replace(/=.*/s, '');
}

function missingParts(command: Command): string[] {
  const flags = command.options.filter((own) => own.mandatory && !(own.attributeName() in command.opts()));
  const words = command.registeredArguments.filter((own, at) => own.required && at >= command.args.length);
  return [
    ...words.map((own) => `<${own.name()}>: ${own.description}`),
    ...flags.map((own) => `${own.long}: ${own.description}`),
  ];
}

function explain({ code, message }: CommanderError, command: Command, example: string): [string, string] {
  const name = nameOf(command);
  const next = `For example: aiglab ${example}\n${name} --help says more.`;
  const flag = firstUnknownFlag(command);
  switch (code) {
    case 'commander.help':
      return ['Name one of the commands above.', `${name} COMMAND --help gives its flags and examples.`];
    case 'commander.unknownCommand':
      return unknownCommand(command, command.args[0] ?? '');
    case 'commander.unknownOption':
      return unknownFlag(command, flag ?? command.args.find((word) => word.startsWith('-')) ?? '');
    case 'commander.missingArgument':
    case 'commander.missingMandatoryOptionValue':
      if (flag) return unknownFlag(command, flag);
      return [[`${subjectOf(command)} needs:`, ...missingParts(command)].join('\n  '), next];
    case 'commander.excessArguments':
      return [
        `"${command.args[command.registeredArguments.length]}" is one argument too many for ${subjectOf(command)}.`,
        next,
      ];
  }
  const [, refused, value, advice] =
    /^error: option '(\S+).*?' argument '(.*)' is invalid\. (.*)$/s.exec(message) ?? [];
  if (advice) return [`${refused} cannot be "${value}".`, advice];
  const [, empty] = /^error: option '(\S+).*' argument missing$/.exec(message) ?? [];
  const option = command.options.find(({ long }) => long === empty);
  return [
    option ? `${empty} needs a value: ${option.description}.` : asSentence(message.replace(/^error: /, '')),
    next,
  ];
}

/** Gives a command its help, and errors that lead to the next step. */
export function withUsage(command: Command, usage: Usage): Command {
  const { summary, description = asSentence(summary), details, examples } = usage;
  const lines = examples.map((example) => `  aiglab ${example}`);
  return command
    .summary(summary)
    .description(description)
    .addHelpText(
      'after',
      [details ? `\n${details}\n` : '', lines.length > 1 ? 'Examples:' : 'Example:', ...lines].join('\n'),
    )
    .exitOverride((error) => {
      if (error.exitCode === 0) throw error;
      throw new LabError('bad_usage', ...explain(error, command, examples[0]));
    });
}

/** Every command has `--json`. */
export function addCommand(parent: Command, name: string, usage: Usage): Command {
  return withUsage(parent.command(name), usage).option('--json', 'print one JSON document on stdout, and nothing else');
}
