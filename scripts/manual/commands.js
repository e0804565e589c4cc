// A section for each command, from the definitions that `--help` prints too.
import { readFileSync } from 'node:fs';
import { createProgram } from '../../dist/cli/program.js';
import { code, codes, fenced, helpText, table } from './markdown.js';

/** A command that has at least this many flags of an earlier one refers to it, in place of repeating them. */
const LEAST_SHARED_FLAGS = 6;

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);

const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

/** Every command has `--json`, which the page says once. */
const optionsOf = (command) => command.options.filter(({ long, hidden }) => long !== '--json' && !hidden);

const isAlike = (one, other) => one.flags === other.flags && one.description === other.description;

/** The engine reads its own flags. Its help is taken from the source, so that this needs no compiler. */
function engineHelp() {
  const source = readFileSync(new URL('../../native/src/cli/options.cpp', import.meta.url), 'utf8');
  return /kHelp\[\] = R"\((.*?)\)";/s.exec(source)[1];
}

function sharedFlags(command, earlier) {
  for (const other of earlier) {
    const shared = optionsOf(command).filter((own) => optionsOf(other).some((theirs) => isAlike(own, theirs)));
    if (shared.length >= LEAST_SHARED_FLAGS) return { other, shared };
  }
  return { shared: [] };
}

/** Flags of a group stand under its heading, as in the help, since their texts may refer to it. */
function rowsOf(options, help) {
  const groupOf = (option) => option.helpGroupHeading ?? 'Options:';
  const groups = [...new Set(options.map(groupOf))];
  return groups.flatMap((group) => [
    ...(groups.length > 1 ? [[`**${helpText(group.replace(/:$/, ''))}**`, '']] : []),
    ...options
      .filter((option) => groupOf(option) === group)
      .map((option) => [
        code(option.flags),
        `${helpText(help.optionDescription(option))}${option.mandatory ? ' (required)' : ''}`,
      ]),
  ]);
}

function section(command, earlier) {
  const heading = `### ${nameOf(command)}`;
  if (command.name() === 'engine') return [heading, fenced(engineHelp())];
  const { other, shared } = sharedFlags(command, earlier);
  const own = optionsOf(command).filter((option) => !shared.includes(option));
  const rows = [
    ...command.registeredArguments.map((argument) => [code(argument.name()), helpText(argument.description)]),
    ...rowsOf(own, command.createHelp()),
  ];
  const link = other && `[${code(other.name())}](#${nameOf(other).replaceAll(' ', '-')})`;
  return [
    heading,
    code(`${nameOf(command)} ${command.usage()}`),
    helpText(command.description()),
    rows.length > 0 && table(['Argument or flag', 'Meaning'], rows),
    other && `It also has these flags of ${link}: ${codes(shared.map(({ long }) => long))}.`,
  ];
}

export function commands() {
  const all = leavesOf(createProgram());
  return all
    .flatMap((command, at) => section(command, all.slice(0, at)))
    .filter(Boolean)
    .join('\n\n');
}
