import type { Command } from 'commander';
import { choiceOption, collectList, EXAMPLE_MODEL, EXTRACTS_OUT, parseNumber, parseTokens } from '../flags.ts';
import { invoke } from '../invoke.ts';
import { addCommand } from '../usage.ts';

export function defineQuality(program: Command): void {
  addCommand(program, 'quality', {
    summary: 'measure what a quantisation costs in quality',
    description:
      'Scores a text with each model and with a reference, on the bundled engine, and reports how far their predictions differ.',
    examples: [`quality ${EXAMPLE_MODEL} --quant Q8_0,Q4_0 --reference ${EXAMPLE_MODEL}:F16`],
  })
    .argument('<models...>', 'GGUF paths or Hugging Face names')
    .requiredOption('--reference <model>', 'the weights to hold them against, such as ORG/REPO:F16')
    .option('--quant <types>', 'score each model in these quantisations, such as Q8_0,Q4_K_M', collectList)
    .option('--text <file>', 'your own text or documents, which stay private (default: the bundled corpus)')
    .option('--context <n>', 'the most tokens in one window (default: 512)', parseTokens)
    .option('--tokens <n>', 'the most tokens to score (default: 16384)', parseTokens)
    .option('--threads <n>', "the engine's threads, which change no figure", parseNumber)
    .addOption(choiceOption('--publish <part>', "also publish a model's name that may be private", ['model']))
    .option(...EXTRACTS_OUT)
    .action((models, options) =>
      invoke(options, async (context) =>
        (await import('../commands/quality.ts')).qualityCommand(models, options, context),
      ),
    );
}
