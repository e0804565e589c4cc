import type { Command } from 'commander';
import { EXTRACTS_OUT } from '../flags.ts';
import { invoke } from '../invoke.ts';
import { addCommand } from '../usage.ts';

export function defineSharing(program: Command): void {
  addCommand(program, 'sign', {
    summary: 'sign results with an SSH key',
    examples: ['sign extracts --key ~/.ssh/id_ed25519'],
  })
    .argument('<dirs...>', 'extracts, or folders of them')
    .requiredOption('--key <file>', 'a private key, or the .pub of one that ssh-agent holds')
    .action((paths, options) =>
      invoke(options, async (context) => (await import('../commands/sign.ts')).signCommand(paths, options, context)),
    );

  addCommand(program, 'pack', {
    summary: 'put results into one archive',
    examples: ['pack extracts --out results.tgz'],
  })
    .argument('<dirs...>', 'extracts, or folders of them')
    .requiredOption('--out <file>', 'the archive to write')
    .option('--include-private', 'let private runs in, with their prompts, answers, paths and logs')
    .action((paths, options) =>
      invoke(options, async (context) => (await import('../commands/pack.ts')).packCommand(paths, options, context)),
    );

  addCommand(program, 'extract', {
    summary: "write a private run's public files again",
    examples: ['extract runs/RUN_ID'],
  })
    .argument('<run>', 'a folder in runs/')
    .option(...EXTRACTS_OUT)
    .action((run, options) =>
      invoke(options, async () => (await import('../commands/extract.ts')).extractCommand(run, options)),
    );

  addCommand(program, 'site', {
    summary: 'write results as a static site, with rankings',
    description:
      'Verifies results, and writes them as a site that needs no server: rankings, and a page for each result.',
    examples: ['site extracts --out site'],
  })
    .argument('<paths...>', 'extracts, experiments, archives, or folders of them')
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

  addCommand(program, 'init-repo', {
    summary: "start a repository that collects others' results",
    description:
      'Writes a results repository: a policy, a GitHub workflow that verifies submissions and publishes the site, and instructions.',
    examples: ['init-repo my-results'],
  })
    .argument('<dir>', 'the folder to write; files that it has already are kept')
    .option('--title <text>', "the site's name")
    .action((folder, options) =>
      invoke(options, async () => (await import('../commands/init-repo.ts')).initRepoCommand(folder, options)),
    );
}
