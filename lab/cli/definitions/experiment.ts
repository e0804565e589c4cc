import { type Command, InvalidArgumentError } from 'commander';
import type { Shard } from '../../record/generated/experiment.ts';
import { formatOption, OUT, withJson } from '../flags.ts';
import { withQuietHeap } from '../heap.ts';
import { invoke } from '../invoke.ts';
import { addCommand } from '../usage.ts';

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError('Write it as I/N, with I from 1 to N.');
  return { index, count };
}

const SAMPLE_FILE = `A file that holds two commits of an engine against each other:
  id: gate
  workload: essay
  runtime: command
  build: make
  command: [./engine, -f, "{prompt_file}", -n, "{max_output_tokens}"]
  variants:
    main: { ref: main }
    change: { ref: HEAD }
The engine prints a line such as: MY_RESULT decode_tokens=31 decode_ms=908.3
The settings of aiglab run are keys, as in seed: 7. For a sweep, give lists
in place of variants, as in matrix: { depth: [0, 4096] }.`;

export function defineExperiment(program: Command): void {
  addCommand(program, 'experiment', {
    summary: 'run an A/B, a sweep, or a gate for CI, from a YAML file',
    description:
      'Runs an A/B of two or more variants and gives a verdict, or sweeps settings. The file names the workload, the runtime and what varies.',
    details: SAMPLE_FILE,
    examples: ['experiment threads.yaml --dry-run', 'experiment gate.yaml --gate --format markdown'],
  })
    .argument('<file>', 'the YAML file that describes it')
    .option('--dry-run', 'show the cells, their order and the tokens to process, and run nothing')
    .option('--resume', 'go on from the last finished repetition')
    .option('--shard <i/n>', 'run only the i-th of n shares of the cells, counted from 1', parseShard)
    .option(
      '--gate',
      'be a check for CI: exit 0 if shown within the margins, 1 if worse, 3 if the baseline fails, 4 if it cannot tell',
    )
    .addOption(formatOption())
    .option(...OUT)
    .action((file, options) =>
      invoke(withJson(options), async (context) => {
        const quiet = await withQuietHeap(context);
        return (await import('../commands/experiment.ts')).experimentCommand(file, options, quiet);
      }),
    );

  addCommand(program, 'bisect', {
    summary: 'find the commit that made an engine slower',
    description: 'Finds the first slow commit, by A/Bs against a good one.',
    examples: ['bisect gate.yaml v1.2 HEAD'],
  })
    .argument('<file>', "an experiment's YAML file, which says how to build and run a commit")
    .argument('<good>', 'a commit that is fast')
    .argument('<bad>', 'a later commit that is slow')
    .option('--resume', 'keep the A/Bs that an earlier try finished')
    .option(...OUT)
    .action((file, good, bad, options) =>
      invoke(options, async (context) => {
        const quiet = await withQuietHeap(context);
        return (await import('../commands/bisect.ts')).bisectCommand([file, good, bad], options, quiet);
      }),
    );
}
