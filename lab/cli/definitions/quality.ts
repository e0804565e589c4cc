import type { Command } from 'commander';
import { addCommand, choiceOption, collect, parseNumber } from '../flags.ts';
import { invoke } from '../invoke.ts';

const EXAMPLE_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

export function defineQuality(program: Command): void {
  addCommand(
    program,
    'quality <models...>',
    'measure what a quantisation costs, against a reference',
    `quality ${EXAMPLE_MODEL} --quant Q8_0,Q4_0 --reference ${EXAMPLE_MODEL}:F16`,
  )
    .requiredOption('--reference <model>', 'the weights to hold them against, such as ORG/REPO:F16')
    .option('--quant <types>', 'score each model in these quantisations, such as Q8_0,Q4_K_M', collect)
    .option('--text <file>', 'your own text or documents, which stay private (default: the bundled corpus)')
    .option('--context <n>', 'the most tokens in one window (default: 512)', parseNumber)
    .option('--tokens <n>', 'the most tokens to score (default: 16384)', parseNumber)
    .option('--threads <n>', "the engine's threads, which change no figure", parseNumber)
    .addOption(choiceOption('--publish <part>', "also publish a model's name that may be private", ['model']))
    .option('--out <dir>', 'where extracts/ goes', '.')
    .action((models, options) =>
      invoke(options, async (context) =>
        (await import('../commands/quality.ts')).qualityCommand(models, options, context),
      ),
    );
}
