import type { Command } from 'commander';
import { OUT, parseNumber, parseTokens } from '../flags.ts';
import { withQuietHeap } from '../heap.ts';
import { invoke } from '../invoke.ts';
import { addCommand } from '../usage.ts';
import { asVerifyCommand, VERIFY_USAGE } from './verify.ts';

export function defineChecks(program: Command): void {
  asVerifyCommand(addCommand(program, 'verify', VERIFY_USAGE));

  addCommand(program, 'audit', {
    summary: "check which weights wrote a result's tokens",
    description:
      "Has the bundled engine read a result's answers with the weights that it names, and says whether they would have written them. It exits 0 if consistent, 1 if inconsistent and 4 if inconclusive.",
    examples: ['audit extracts/RUN_ID', 'audit runs/RUN_ID --model claimed.gguf'],
  })
    .argument('<result>', 'a private run, or an extract that was measured with --publish tokens')
    .option('--model <ref>', 'the weights, where the lab cannot find them by their digest')
    .option('--quant <type>', 'the quantisation of --model to pull or make (default: Q8_0)')
    .option('--allow-other-weights', 'go on though the weights have another digest')
    .option('--tokens <n>', 'the most distinct tokens to score (default: 3000)', parseTokens)
    .option('--threads <n>', "the engine's threads", parseNumber)
    .action((path, options) =>
      invoke(options, async (context) => (await import('../commands/audit.ts')).auditCommand(path, options, context)),
    );

  addCommand(program, 'reproduce', {
    summary: 'measure a result again on this machine',
    description: 'Measures again what an extract describes, and shows both results side by side.',
    examples: ['reproduce extracts/RUN_ID'],
  })
    .argument('<extract>', 'the folder or the archive of one result')
    .option('--model <ref>', 'the weights, where the lab cannot find them by their digest')
    .option('--mtp-gguf <file>', "the draft layer, where the original's was a file of its own")
    .option('--url <url>', 'your server, for an extract of Ollama, llama-server or openai')
    .option('--workload <file>', 'the workload, where it is neither bundled nor published')
    .option('--text <file>', "the text of a quality result, where it was its author's own")
    .option('--runtime <name>', 'measure on another runtime')
    .option('--allow-other-weights', 'go on though the weights have another digest')
    .option('--dry-run', 'say what would be run and fetched, and stop')
    .option(...OUT)
    .action((path, options) =>
      invoke(options, async (context) => {
        const quiet = await withQuietHeap(context);
        return (await import('../commands/reproduce.ts')).reproduceCommand(path, options, quiet);
      }),
    );
}
