import { LabError } from '../../base/errors.ts';
import { signFolders } from '../../publish/sign.ts';
import { verifiedFolders } from '../../review/verified-folders.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { commandLine } from '../command-line.ts';
import { labelled } from '../views/labelled.ts';

export async function signCommand(
  paths: string[],
  { key }: { key: string },
  context: CommandContext,
): Promise<CommandResult> {
  const folders = (await verifiedFolders(paths, context)).filter(({ sealDigest }) => sealDigest);
  if (folders.length === 0) {
    throw new LabError(
      'bad_usage',
      "An experiment's open journal has no seal to sign.",
      'Sign its folder in extracts/.',
    );
  }
  const signing = await signFolders(
    folders.map(({ path }) => path),
    key,
    context,
  );
  const written = signing.signatures.map(({ path, replaced }) => (replaced ? `${path} (replaced)` : path));
  const check = commandLine('verify', ...paths, '--signers', key.replace(/(\.pub)?$/, '.pub'));
  return {
    json: signing,
    text: [
      ...labelled('Key', [signing.fingerprint]),
      ...labelled('Signed', written, { wraps: false }),
      ...labelled('Next', [check], { wraps: false }),
    ].join('\n'),
  };
}
