import { type Command, InvalidArgumentError } from 'commander';
import { choiceOption, collectPair, parseNumber } from '../flags.ts';
import { keepPausesShort } from '../heap.ts';
import { invoke } from '../invoke.ts';
import { addCommand } from '../usage.ts';
import { addRequestFlags, addRuntimeFlags, addSubjectFlags, withProgram } from './measuring-flags.ts';

function collectNumbers(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...text.split(',').map((own) => parseNumber(own.trim()))];
}

function collectObjectives(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const objectives = { ...earlier };
  for (const [key, ms] of text.split(/,(?=\s*[a-z])/).flatMap((pair) => Object.entries(collectPair(pair.trim())))) {
    if (Object.hasOwn(objectives, key)) throw new InvalidArgumentError(`${key} has an objective already.`);
    if (!/^[\d.]+(ms)?$/.test(ms)) throw new InvalidArgumentError(`Give milliseconds, such as ${key}=2000.`);
    objectives[key] = parseNumber(ms.replace('ms', ''));
  }
  return objectives;
}

export function defineLoad(program: Command): void {
  const load = addCommand(program, 'load', {
    summary: 'find how many requests or users a server can take',
    description:
      'Puts a runtime under load, step by step, and reports throughput and latency percentiles. With objectives, it says which steps meet them.',
    examples: [
      'load quick --runtime llama-server --url http://localhost:8080 --concurrency 1,2,4',
      'load quick --runtime vllm --search rate --slo ttft=2000 --slo tpot=100',
    ],
  })
    .argument('[workload]', 'the prompts: quick, another name from aiglab workloads, or a file of your own')
    .argument('[command...]', 'after --, the command that starts the runtime');
  addSubjectFlags(load, 'model (a name that may be private)')
    .optionsGroup('The load (give one of the first four):')
    .option(
      '--rate <r,...>',
      'requests (or conversations) that arrive each second, whatever the server does; one step for each',
      collectNumbers,
    )
    .option(
      '--concurrency <n,...>',
      'users, each of whom asks again as soon as answered; one step for each',
      collectNumbers,
    )
    .option('--trace <file>', 'replay a Mooncake trace, which takes the place of the workload')
    .addOption(
      choiceOption('--search <load>', 'find the highest load that meets the objectives', ['rate', 'concurrency']),
    )
    .addOption(choiceOption('--arrivals <kind>', 'how a rate is spaced (default: poisson)', ['poisson', 'constant']))
    .option(
      '--duration <seconds>',
      'the least measured time of a step (default: 30), or how much of a trace to replay',
      parseNumber,
    )
    .option(
      '--slots <n>',
      'requests that a runtime which the lab starts takes at once (default: 4, or the highest --concurrency up to 64)',
      parseNumber,
    )
    .optionsGroup('Objectives:')
    .option(
      '--slo <name=ms>',
      'the most for ttft (first token), tpot (time per token) or e2e (whole request); repeat it for more',
      collectObjectives,
    )
    .option('--attainment <percent>', 'the share of requests that must meet them all (default: 95)', parseNumber)
    .optionsGroup('Traffic:')
    .option('--prompt-tokens <lengths>', 'fill prompts to 512, to 256-1024, or to 512~200 (a mean and a deviation)')
    .option('--output-tokens <lengths>', 'fix the lengths of answers, likewise')
    .option('--limit <n>', "use a sample of n tasks, or a trace's first n rows", parseNumber)
    .option('--time-scale <factor>', "multiplies a trace's times, so 0.5 is twice as fast", parseNumber)
    .option('--block-tokens <n>', "the tokens that a trace's hash id stands for (default: 512)", parseNumber)
    .optionsGroup('How to measure:')
    .option('--cooldown <seconds>', 'rest between steps (default: 0)', parseNumber);
  addRuntimeFlags(addRequestFlags(load)).action((first: string | undefined, rest: string[], options, self) => {
    // With a trace and no workload, the first argument is already the program's.
    const hasNoWorkload = first !== undefined && process.argv.at(-rest.length - 2) === '--';
    const [workload, command] = hasNoWorkload ? [undefined, [first, ...rest]] : [first, rest];
    const flags = withProgram(options, command, self);
    return invoke(options, async (context) => {
      await keepPausesShort();
      return (await import('../commands/load.ts')).loadCommand(workload, flags, context);
    });
  });
}
