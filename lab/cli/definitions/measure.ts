import type { Command } from 'commander';
import { addCommand, parseNumber } from '../flags.ts';
import { withQuietHeap } from '../heap.ts';
import { invoke } from '../invoke.ts';
import { addRequestFlags, addSubjectFlags, withProgram } from './measuring-flags.ts';

export function defineRun(program: Command): void {
  const run = addCommand(
    program,
    'run <workload> [command...]',
    'measure a workload, seal the run and publish its extract',
    'run quick --runtime native --model HuggingFaceTB/SmolLM2-135M-Instruct',
  );
  addSubjectFlags(run)
    .optionsGroup('How to measure:')
    .option('--limit <n>', 'run a sample of n tasks, drawn with --seed', parseNumber)
    .option('--warmups <n>', 'repetitions that count nowhere (default: 1)', parseNumber)
    .option('--repetitions <n>', 'measured repetitions (default: 6)', parseNumber)
    .option('--concurrency <n>', 'lanes, each of which runs every task (default: 1)', parseNumber)
    .option('--cooldown <seconds>', 'rest between repetitions (default: 0)', parseNumber);
  addRequestFlags(run).action((workload, command, options, self) => {
    const flags = withProgram(options, command, self);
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
