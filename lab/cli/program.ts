import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { defineBench } from './definitions/bench.ts';
import { defineChecks } from './definitions/check.ts';
import { defineComparisons } from './definitions/compare.ts';
import { defineExperiment } from './definitions/experiment.ts';
import { defineLoad } from './definitions/load.ts';
import { defineQuality } from './definitions/quality.ts';
import { defineRun } from './definitions/run.ts';
import { defineSetup } from './definitions/setup.ts';
import { defineSharing } from './definitions/share.ts';
import { EXAMPLE_MODEL } from './flags.ts';
import { HELP_LAYOUT, withUsage } from './usage.ts';

const MANUAL = fileURLToPath(new URL('../../docs/getting-started.md', import.meta.url));

/** The commands by what a user wants to do, as `aiglab --help` lists them. */
const JOBS = {
  'Measure:': [defineBench, defineRun, defineLoad, defineQuality],
  'Test a change:': [defineExperiment],
  'Check a result:': [defineChecks],
  'Compare:': [defineComparisons],
  'Share:': [defineSharing],
  'Set up:': [defineSetup],
};

/** Only names and flags are loaded here. Each command's code is imported when it runs, to keep start-up short. */
export function createProgram(): Command {
  const { version, description } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const program = withUsage(new Command('aiglab'), {
    summary: description,
    examples: [`bench --model ${EXAMPLE_MODEL} --quant Q8_0,Q4_0`, 'report extracts', 'load --help'],
  })
    .addHelpText('after', `\nThe manual begins at:\n  ${MANUAL}`)
    .usage('<command> [options]')
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .enablePositionalOptions()
    .configureHelp(HELP_LAYOUT)
    .configureOutput({ outputError: () => {} });
  for (const [heading, definitions] of Object.entries(JOBS)) {
    program.commandsGroup(heading);
    for (const define of definitions) define(program);
  }
  return program.helpCommand('help [command]', "print a command's flags and examples");
}
