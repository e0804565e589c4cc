import type { Import } from '../../record/generated/import.ts';
import { fromImport } from '../../report/compare/from-import.ts';
import type { Verified } from '../../verify/answers.ts';
import { type Described, NOTHING } from '../result.ts';

export function describeImport({ path, verification }: Verified, imported: Import): Described {
  const { source, rows } = fromImport(imported, path, verification);
  return { ...NOTHING, kind: 'import', name: imported.id, rows, facts: source.facts, warnings: source.warnings };
}
