const isVisible = (byte: number): boolean => (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);

let nextStandIn = 0x100;

/** GPT-2's alphabet: a visible Latin-1 byte stands for itself, and the others take code points from U+0100 on. */
export const BYTE_CHARACTERS: readonly string[] = Array.from({ length: 256 }, (_, byte) =>
  String.fromCharCode(isVisible(byte) ? byte : nextStandIn++),
);

const BYTE_OF = new Map(BYTE_CHARACTERS.map((character, byte) => [character, byte]));

export function toByteCharacters(text: string): string[] {
  return Array.from(Buffer.from(text), (byte) => BYTE_CHARACTERS[byte] as string);
}

export function fromByteCharacters(token: string): Uint8Array {
  return Uint8Array.from([...token].flatMap((character) => BYTE_OF.get(character) ?? [...Buffer.from(character)]));
}
