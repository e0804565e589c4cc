import { existsSync } from 'node:fs';
import { afterEach, expect, test } from 'vitest';
import { createProgram } from '../../lab/cli/program.ts';

const { argv } = process;
afterEach(() => {
  process.argv = argv;
});

const below = (command) => command.commands.flatMap((own) => [own, ...below(own)]);
// The engine reads its own flags, and prints its own help.
const commandsOf = (program) => below(program).filter((own) => own.name() !== 'engine');

function helpOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text), getOutHelpWidth: () => 80 }).outputHelp();
  return help;
}

/** What a user is told of a command line. No command runs. */
function answerTo(line) {
  const program = createProgram().configureOutput({ writeErr: () => {} });
  for (const command of commandsOf(program)) if (command.commands.length === 0) command.action(() => {});
  process.argv = ['node', 'aiglab', ...line.split(' ').filter(Boolean)];
  try {
    program.parse();
    return 'accepted';
  } catch ({ code, message, remedy }) {
    return code === 'commander.helpDisplayed' ? 'accepted' : `${code}: ${message}\n${remedy}`;
  }
}

test('the list of commands is grouped by job, with one line for each in 80 columns', () => {
  const [help, manual] = helpOf(createProgram()).split('The manual begins at:');
  expect(existsSync(manual.trim())).toBe(true);
  expect(help).toMatch(/^Measure:\n {2}bench .*\n {2}run .*\n {2}load /m);
  expect(help).toMatch(/^Check a result:\n {2}verify .*\n {2}audit .*\n {2}reproduce /m);
  expect(help).not.toMatch(/^Commands:|^ {3,}\S|^.{81}/m);
});

test('every command explains its arguments, and accepts its own examples', () => {
  for (const command of commandsOf(createProgram())) {
    expect(command.registeredArguments.filter(({ description }) => !description)).toEqual([]);
    const examples = helpOf(command)
      .split(/Examples?:\n/)[1]
      .trim()
      .split('\n');
    for (const example of examples.map((own) => own.trim())) {
      expect(example).toMatch(new RegExp(`^aiglab (\\w+ )?${command.name()}\\b`));
      expect(answerTo(example.replace('aiglab', '')), example).toBe('accepted');
    }
  }
});

test.each([
  ['', /Name one of the commands above/],
  ['help rnu', /Name one of the commands above/],
  ['benchmark', /no command "benchmark"\.\nDid you mean "aiglab bench"/],
  ['pull a/b', /Did you mean "aiglab model pull"/],
  ['model pul a/b', /no command "pul"\.\nDid you mean "pull"/],
  ['frobnicate', /aiglab --help lists the commands/],
  ['--json host', /--json comes before the command/],
  ['run', /: run needs:\n {2}<workload>: quick, .*\n {2}--runtime: native .*\nFor example: aiglab run quick /],
  ['bench a.gguf', /needs:\n {2}--model: GGUF paths/],
  ['run quick --runtme native', /has no flag --runtme\.\nDid you mean "--runtime"/],
  ['run quick --runtime=native --thraeds=2', /has no flag --thraeds\.\nDid you mean "--threads"/],
  ['bench -model a.gguf', /has no flag -model\.\nDid you mean "--model"/],
  ['bench --model a.gguf --launch', /has no flag --launch\.\nIt is a flag of: run, load\./],
  ['run quick -- ./engine --fast', /needs:\n {2}--runtime/],
  ['bench --model a.gguf --threads', /--threads needs a value: threads of each runtime/],
  ['bench --model a.gguf --threads all', /--threads cannot be "all"\.\nGive a number/],
  ['audit a b', /"b" is one argument too many for audit/],
])('"aiglab %s" leads to the next step', (line, answer) => {
  expect(answerTo(line)).toMatch(/^bad_usage: /);
  expect(answerTo(line)).toMatch(answer);
});

test('what one command accepts for a count of tokens or a format, the others do', () => {
  for (const line of ['run quick --runtime native --depth 4k --context 8K', 'experiment a.yaml --format json'])
    expect(answerTo(line)).toBe('accepted');
});
