import { EXIT } from '../../base/errors.ts';
import { type AuditOptions, audit } from '../../library/index.ts';
import type { CommandContext, CommandResult } from '../command.ts';
import { printableJson } from '../terminal.ts';
import { auditView } from '../views/audit.ts';

const EXIT_BY_VERDICT = { consistent: EXIT.done, inconsistent: EXIT.no, inconclusive: EXIT.undecided } as const;

export async function auditCommand(path: string, flags: AuditOptions, context: CommandContext): Promise<CommandResult> {
  const result = await audit(path, { ...flags, ...context });
  return { json: printableJson(result), text: auditView(result), exitCode: EXIT_BY_VERDICT[result.verdict] };
}
