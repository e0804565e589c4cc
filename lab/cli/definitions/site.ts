import type { Command } from 'commander';
import { addCommand } from '../flags.ts';
import { invoke } from '../invoke.ts';

export function defineSite(program: Command): void {
  addCommand(program, 'site <paths...>', 'verify results, and write them as a static site', 'site extracts --out site')
    .requiredOption('--out <dir>', 'the folder to write; an earlier site in it is replaced')
    .option('--policy <file>', 'leave out what this policy refuses')
    .option('--keys <file>', 'name the signers: public keys, one to a line, each after its name')
    .option('--signers <file>', 'the same, and leave out what none of these keys signed')
    .option('--audit', 'audit the results that publish their tokens, with the weights in your cache')
    .option('--title <text>', "the site's name")
    .option('--allow-empty', 'write a site though a folder holds no result yet')
    .action((paths, options) =>
      invoke(options, async (context) => (await import('../commands/site.ts')).siteCommand(paths, options, context)),
    );

  addCommand(
    program,
    'init-repo <dir>',
    'write a results repository: a policy, a workflow that verifies and publishes, and instructions',
    'init-repo my-results',
  )
    .option('--title <text>', "the site's name")
    .action((folder, options) =>
      invoke(options, async () => (await import('../commands/init-repo.ts')).initRepoCommand(folder, options)),
    );
}
