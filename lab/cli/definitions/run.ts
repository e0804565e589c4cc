import type { Command } from 'commander';
import { EXAMPLE_MODEL, parseNumber } from '../flags.ts';
import { withQuietHeap } from '../heap.ts';
import { invoke } from '../invoke.ts';
import { addCommand } from '../usage.ts';
import { addRequestFlags, addRuntimeFlags, addSubjectFlags, withProgram } from './measuring-flags.ts';

export function defineRun(program: Command): void {
  const run = addCommand(program, 'run', {
    summary: 'measure one model on one runtime',
    description:
      'Measures a workload. The sealed record goes into runs/, which is private, and the part that you can share into extracts/. Nothing is uploaded.',
    examples: [
      `run quick --runtime native --model ${EXAMPLE_MODEL}`,
      'run quick --runtime ollama --model qwen2.5:7b-instruct',
      'run quick --runtime openai --url http://localhost:8000 --model my-model',
    ],
  })
    .argument('<workload>', 'quick, another name from aiglab workloads, or a file of your own')
    .argument('[command...]', 'after --, the command that starts the runtime');
  addSubjectFlags(run, 'model (a name that may be private), tokens (for an audit)')
    .optionsGroup('How to measure:')
    .option('--limit <n>', 'run a sample of n tasks, drawn with --seed', parseNumber)
    .option('--warmups <n>', 'repetitions that count nowhere (default: 1)', parseNumber)
    .option('--repetitions <n>', 'measured repetitions (default: 6)', parseNumber)
    .option('--concurrency <n>', 'requests at once: each lane runs every task (default: 1)', parseNumber)
    .option('--cooldown <seconds>', 'rest between repetitions (default: 0)', parseNumber);
  addRuntimeFlags(addRequestFlags(run)).action((workload, command, options, self) => {
    const flags = withProgram(options, command, self);
    return invoke(options, async (context) => {
      const quiet = await withQuietHeap(context);
      return (await import('../commands/run.ts')).runCommand(workload, flags, quiet);
    });
  });
}
