import type { Command } from 'commander';
import { invoke } from '../invoke.ts';

export const VERIFY_DESCRIPTION = 'check runs, extracts, experiments, archives, or folders of them, offline';

/** The flags and the action of `aiglab verify`, which the one-file verifier has too. */
export function asVerifyCommand(command: Command): Command {
  return command
    .option('--source <run>', 'also check that this private run, or one in this folder, yields the extract')
    .option('--signers <file>', 'fail what none of these keys signed: an allowed-signers file, or public keys')
    .option('--policy <file>', 'fail what this policy refuses')
    .action((paths, options) =>
      invoke(options, async (context) =>
        (await import('../commands/verify.ts')).verifyCommand(paths, options, context),
      ),
    );
}
