/** `SmolLM2-135M` and `smollm2 135m` are one name. */
export function nameKey(name: string): string {
  return name.toLowerCase().replace(/[\s_:-]+/g, ' ');
}

export function shortDigests(text: string): string {
  return text.replace(/sha256:([0-9a-f]{8})[0-9a-f]{56}/g, '$1');
}
