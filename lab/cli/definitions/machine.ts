import { type Command, Option } from 'commander';
import { addCommand, parseNumber } from '../flags.ts';
import { invoke } from '../invoke.ts';

const EXAMPLE_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

export function defineModel(program: Command): void {
  const model = program
    .command('model')
    .description('pull, make or inspect a model')
    .addHelpText('after', `\nExample:\n  aiglab model pull ${EXAMPLE_MODEL}`);
  const commands = (): Promise<typeof import('../commands/model.ts')> => import('../commands/model.ts');

  addCommand(
    model,
    'pull <ref>',
    'download a GGUF, or convert or quantise weights to one',
    `model pull ${EXAMPLE_MODEL} --quant Q4_0`,
  )
    .option('--quant <type>', 'the quantisation, such as Q4_K_M (default: Q8_0)')
    .option('--imatrix <file>', 'an importance matrix for llama-quantize')
    .action((ref, options) =>
      invoke(options, async (context) => (await commands()).pullCommand(ref, options, context)),
    );

  addCommand(model, 'synth <shape>', 'write a GGUF of seeded random weights', 'model synth tiny --out tiny.gguf')
    .requiredOption('--out <file>', 'the GGUF to write')
    .option('--quant <type>', 'the quantisation (default: Q8_0)')
    .option('--seed <n>', 'the seed of the weights', parseNumber)
    .action((shape, options) =>
      invoke(options, async (context) => (await commands()).synthCommand(shape, options, context)),
    );

  addCommand(model, 'inspect <ref>', "show a model's shape, types and digest", 'model inspect tiny.gguf').action(
    (ref, options) => invoke(options, async (context) => (await commands()).inspectCommand(ref, context)),
  );
}

export function defineEngine(program: Command): void {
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

export function defineHost(program: Command): void {
  addCommand(program, 'host', 'show this machine as a run records it', 'host --json').action((options) =>
    invoke(options, async (context) => (await import('../commands/host.ts')).hostCommand(context)),
  );
  addCommand(program, 'doctor', 'say what is missing, and how to get it', 'doctor')
    .option('--probes', 'run every probe, show its value and cost, and save a capture for a bug report')
    .addOption(new Option('--out <file>', 'the capture (default: aiglab-probes.json)').implies({ probes: true }))
    .action((options) =>
      invoke(options, async (context) =>
        options.probes
          ? (await import('../commands/doctor-probes.ts')).doctorProbesCommand(options, context)
          : (await import('../commands/doctor.ts')).doctorCommand(context),
      ),
    );
}
