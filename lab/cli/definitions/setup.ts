import { type Command, Option } from 'commander';
import { EXAMPLE_MODEL, parseNumber } from '../flags.ts';
import { invoke } from '../invoke.ts';
import { addCommand, withUsage } from '../usage.ts';

function defineModel(program: Command): void {
  const model = withUsage(program.command('model'), {
    summary: 'pull, make or inspect a model',
    examples: [`model pull ${EXAMPLE_MODEL}`],
  }).helpCommand(false);
  const commands = (): Promise<typeof import('../commands/model.ts')> => import('../commands/model.ts');

  addCommand(model, 'pull', {
    summary: 'download a GGUF, or convert or quantise weights to one',
    examples: [`model pull ${EXAMPLE_MODEL} --quant Q4_0`],
  })
    .argument('<ref>', 'a Hugging Face name, a checkpoint folder or a GGUF path')
    .option('--quant <type>', 'the quantisation, such as Q4_K_M (default: Q8_0)')
    .option('--imatrix <file>', 'an importance matrix for llama-quantize')
    .action((ref, options) =>
      invoke(options, async (context) => (await commands()).pullCommand(ref, options, context)),
    );

  addCommand(model, 'synth', {
    summary: 'write a GGUF of seeded random weights',
    examples: ['model synth tiny --out tiny.gguf'],
  })
    .argument('<shape>', "tiny, or the name of a real model's shape")
    .requiredOption('--out <file>', 'the GGUF to write')
    .option('--quant <type>', 'the quantisation (default: Q8_0)')
    .option('--seed <n>', 'the seed of the weights', parseNumber)
    .action((shape, options) =>
      invoke(options, async (context) => (await commands()).synthCommand(shape, options, context)),
    );

  addCommand(model, 'inspect', {
    summary: "show a model's shape, types and digest",
    examples: ['model inspect tiny.gguf'],
  })
    .argument('<ref>', 'a GGUF path or a Hugging Face name')
    .action((ref, options) => invoke(options, async (context) => (await commands()).inspectCommand(ref, context)));
}

function defineEngine(program: Command): void {
  program
    .command('engine [flags...]')
    .description('run the bundled engine once, on token ids')
    .helpOption(false)
    .allowUnknownOption()
    .action((flags) =>
      invoke({}, async (context) => {
        const { engineCommand } = await import('../commands/engine.ts');
        return { json: null, text: '', exitCode: await engineCommand(flags, context) };
      }),
    );
}

export function defineSetup(program: Command): void {
  addCommand(program, 'doctor', {
    summary: 'say what is missing, and how to get it',
    examples: ['doctor'],
  })
    .option('--probes', 'run every probe, show its value and cost, and save a capture for a bug report')
    .addOption(new Option('--out <file>', 'the capture (default: aiglab-probes.json)').implies({ probes: true }))
    .action((options) =>
      invoke(options, async (context) =>
        options.probes
          ? (await import('../commands/doctor-probes.ts')).doctorProbesCommand(options, context)
          : (await import('../commands/doctor.ts')).doctorCommand(context),
      ),
    );
  addCommand(program, 'host', {
    summary: 'show this machine as a run records it',
    examples: ['host --json'],
  }).action((options) =>
    invoke(options, async (context) => (await import('../commands/host.ts')).hostCommand(context)),
  );
  defineModel(program);
  addCommand(program, 'workloads', {
    summary: 'list the bundled workloads',
    examples: ['workloads'],
  }).action((options) => invoke(options, async () => (await import('../commands/workloads.ts')).workloadsCommand()));
  defineEngine(program);
}
