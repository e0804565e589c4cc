import type { ModelIdentity } from './generated/quality.ts';

export function isUnquantized({ quantization }: ModelIdentity): boolean {
  return /^B?F(16|32)$/.test(quantization ?? '');
}
