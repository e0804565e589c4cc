import type { Command } from 'commander';
import { invoke } from '../invoke.ts';
import type { Usage } from '../usage.ts';

export const VERIFY_USAGE: Usage = {
  summary: 'check that results are unchanged and add up, offline',
  description:
    'Checks the seals of results, and computes their figures again from their observations. It shows neither which weights ran (audit does) nor that the timings are true (reproduce does).',
  examples: ['verify extracts', 'verify results.tgz --signers keys.txt'],
};

/** The flags and the action of `aiglab verify`, which the one-file verifier has too. */
export function asVerifyCommand(command: Command): Command {
  return command
    .argument('<paths...>', 'extracts, runs, experiments, archives, or folders of them')
    .option('--source <run>', 'also check that this private run, or one in this folder, yields the extract')
    .option('--signers <file>', 'fail what none of these keys signed: an allowed-signers file, or public keys')
    .option('--policy <file>', 'fail what this policy refuses')
    .action((paths, options) =>
      invoke(options, async (context) =>
        (await import('../commands/verify.ts')).verifyCommand(paths, options, context),
      ),
    );
}
