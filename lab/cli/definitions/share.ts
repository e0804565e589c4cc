import type { Command } from 'commander';
import { addCommand } from '../flags.ts';
import { invoke } from '../invoke.ts';

export function defineSharing(program: Command): void {
  addCommand(program, 'extract <run>', "write a sealed run's public files again", 'extract runs/<run_id>')
    .option('--out <dir>', 'where extracts/ goes', '.')
    .action((run, options) =>
      invoke(options, async () => (await import('../commands/extract.ts')).extractCommand(run, options)),
    );

  addCommand(program, 'verify <paths...>', 'check runs, extracts, or folders of them, offline', 'verify extracts')
    .option('--source <run>', 'also check that this private run, or one in this folder, yields the extract')
    .action((paths, options) =>
      invoke(options, async (context) =>
        (await import('../commands/verify.ts')).verifyCommand(paths, options, context),
      ),
    );
}
