import { packFolders } from '../../publish/pack.ts';
import { formatBytes } from '../../report/numbers.ts';
import { verifiedFolders } from '../../review/verified-folders.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { commandLine } from '../command-line.ts';
import { labelled } from '../views/labelled.ts';

export async function packCommand(
  paths: string[],
  { out, includePrivate }: { out: string; includePrivate?: boolean },
  context: CommandContext,
): Promise<CommandResult> {
  const packed = await packFolders(await verifiedFolders(paths, context), out, { ...context, includePrivate });
  const lines = {
    Packed: packed.folders,
    Ignored: packed.ignored,
    Archive: [`${packed.path} (${formatBytes(packed.bytes)})`, `sha256 ${packed.sha256}`],
    Next: [commandLine('verify', packed.path)],
  };
  const text = Object.entries(lines).flatMap(([label, own]) => labelled(label, own, { wraps: false }));
  return { json: packed, text: text.join('\n') };
}
