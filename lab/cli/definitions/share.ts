import type { Command } from 'commander';
import { addCommand, parseNumber } from '../flags.ts';
import { withQuietHeap } from '../heap.ts';
import { invoke } from '../invoke.ts';
import { asVerifyCommand, VERIFY_DESCRIPTION } from './verify.ts';

export function defineSharing(program: Command): void {
  addCommand(program, 'extract <run>', "write a sealed run's public files again", 'extract runs/<run_id>')
    .option('--out <dir>', 'where extracts/ goes', '.')
    .action((run, options) =>
      invoke(options, async () => (await import('../commands/extract.ts')).extractCommand(run, options)),
    );

  asVerifyCommand(addCommand(program, 'verify <paths...>', VERIFY_DESCRIPTION, 'verify extracts'));

  addCommand(
    program,
    'audit <result>',
    'check that the weights which an extract or a run names wrote its tokens',
    'audit runs/<run_id>',
  )
    .option('--model <ref>', 'the weights, where the lab cannot find them by their digest')
    .option('--quant <type>', 'the quantisation of --model to pull or make (default: Q8_0)')
    .option('--allow-other-weights', 'go on though the weights have another digest')
    .option('--tokens <n>', 'the most distinct tokens to score (default: 3000)', parseNumber)
    .option('--threads <n>', "the engine's threads", parseNumber)
    .action((path, options) =>
      invoke(options, async (context) => (await import('../commands/audit.ts')).auditCommand(path, options, context)),
    );

  addCommand(program, 'sign <dirs...>', 'sign sealed folders with an SSH key', 'sign extracts --key ~/.ssh/id_ed25519')
    .requiredOption('--key <file>', 'a private key, or the .pub of one that ssh-agent holds')
    .action((paths, options) =>
      invoke(options, async (context) => (await import('../commands/sign.ts')).signCommand(paths, options, context)),
    );

  addCommand(program, 'pack <dirs...>', 'put sealed folders into one archive', 'pack extracts --out results.tgz')
    .requiredOption('--out <file>', 'the archive to write')
    .option('--include-private', 'let private runs in, with their prompts, answers, paths and logs')
    .action((paths, options) =>
      invoke(options, async (context) => (await import('../commands/pack.ts')).packCommand(paths, options, context)),
    );

  addCommand(
    program,
    'reproduce <extract>',
    'measure again what an extract describes, and show both results',
    'reproduce extracts/<run_id>',
  )
    .option('--model <ref>', 'the weights, where the lab cannot find them by their digest')
    .option('--mtp-gguf <file>', "the draft layer, where the original's was a file of its own")
    .option('--url <url>', 'your server, for an extract of Ollama, llama-server or openai')
    .option('--workload <file>', 'the workload, where it is neither bundled nor published')
    .option('--text <file>', "the text of a quality result, where it was its author's own")
    .option('--runtime <name>', 'measure on another runtime')
    .option('--allow-other-weights', 'go on though the weights have another digest')
    .option('--dry-run', 'say what would be run and fetched, and stop')
    .option('--out <dir>', 'where runs/ and extracts/ go', '.')
    .action((path, options) =>
      invoke(options, async (context) => {
        const quiet = await withQuietHeap(context);
        return (await import('../commands/reproduce.ts')).reproduceCommand(path, options, quiet);
      }),
    );
}
