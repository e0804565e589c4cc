import type { ComparedRow } from './compare/ratios.ts';

/** Past two differences their names say enough, and lesser caveats no longer matter. */
export function remarkList({ differs, caveats, cautions }: ComparedRow): string[] {
  const names =
    differs.length > 2 ? differs.map((text) => text.replace(/^(output limit|\w+) .* vs .*/s, '$1')) : differs;
  return [...(differs.length > 0 ? [`not comparable: ${names.join(', ')}`] : caveats), ...cautions];
}

export function remarksOn(row: ComparedRow): string {
  return remarkList(row).join('; ');
}
