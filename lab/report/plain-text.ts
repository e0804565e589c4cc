// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const UNPRINTABLE = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Without the characters that could reorder or hide the text around it. */
export function withoutControls(text: string): string {
  return text.replace(UNPRINTABLE, ' ');
}
