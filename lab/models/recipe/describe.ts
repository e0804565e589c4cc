import type { Recipe } from '../../record/generated/identity.ts';

export function describeRecipe({ tool, version, arguments: args, input, imatrix_digest }: Recipe): string {
  const matrix = imatrix_digest ? `, with the importance matrix ${imatrix_digest}` : '';
  return `${tool} ${args.join(' ')}, version ${version ?? 'unknown'}, from the ${input.quantization} file ${input.digest}${matrix}`;
}
