import { basename, relative } from 'node:path';
import { shellWord } from '../base/shell.ts';

/** cmd.exe knows no single quotes, and a backslash needs none. */
const windowsWord = (word: string): string => (/^[\w+=:.\\/-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`);

/** A command to suggest, as the user can paste it: from a checkout, `aiglab` is not on the PATH. */
export function commandLine(...words: string[]): string {
  const script = process.argv[1] ?? 'aiglab';
  const nearby = relative('.', script);
  const start = basename(script) === 'aiglab' ? ['aiglab'] : ['node', nearby.startsWith('..') ? script : nearby];
  return [...start, ...words].map(process.platform === 'win32' ? windowsWord : shellWord).join(' ');
}

/** The current command with `--resume` added. It goes before any `--`, since later words belong to another program. */
export function resumeCommandLine(): string {
  const words = process.argv.slice(2);
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  return commandLine(...words.slice(0, end).filter((word) => word !== '--resume'), '--resume', ...words.slice(end));
}
