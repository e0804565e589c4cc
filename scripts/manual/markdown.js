export const code = (text) => `\`${text}\``;

export const codes = (texts) => texts.map(code).join(', ');

export const fenced = (text) => `\`\`\`text\n${text.trim()}\n\`\`\``;

/** A help text as Markdown, in which its flags and placeholders are code. */
export function helpText(text) {
  return text.replace(/`[^`]*`|--[a-z][\w-]*|<\w+>|\{\w+\}/g, (found) => code(found.replaceAll('`', '')));
}

export function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell ?? '').replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}
