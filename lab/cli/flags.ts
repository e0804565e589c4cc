import { InvalidArgumentError, Option } from 'commander';
import { suggest } from '../base/suggest.ts';

/** Accepts decimal numbers only, since `Number` also takes '' and 0x10. The schemas check the range. */
export function parseNumber(text: string): number {
  if (!/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text))
    throw new InvalidArgumentError('Give a number, such as 8 or 0.7.');
  return Number(text);
}

/** A count of tokens, where 4k is 4096. */
export function parseTokens(text: string): number {
  const [, number, kilo] = /^(\d+(?:\.\d+)?)(k?)$/i.exec(text) ?? [];
  const tokens = Number(number) * (kilo ? 1024 : 1);
  if (!Number.isInteger(tokens)) throw new InvalidArgumentError('Give a whole number of tokens, such as 4096 or 4k.');
  return tokens;
}

/** `A,B`, and the flag may be repeated. */
export function collectList(text: string, earlier: string[] = []): string[] {
  const items = text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
  if (items.length === 0) throw new InvalidArgumentError('Give one or more, with commas between them.');
  return [...earlier, ...items];
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function collectPair(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError('Write it as KEY=VALUE.');
  return { ...earlier, [key]: value };
}

/** A flag that takes one of a few words. */
export function choiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((text) => {
    if (choices.includes(text)) return text;
    throw new InvalidArgumentError(suggest(text, choices));
  });
}

export function formatOption(): Option {
  return choiceOption('--format <format>', 'how to print the result', ['table', 'markdown', 'csv', 'json']).default(
    'table',
  );
}

/** `--format json` is `--json`. */
export function withJson<Flags extends { format: string; json?: boolean }>(flags: Flags): Flags {
  return { ...flags, json: flags.json || flags.format === 'json' };
}

/** The flags that mean the same in several commands. */
export const OUT = ['--out <dir>', 'the folder in which runs/ (private) and extracts/ (public) go', '.'] as const;
export const EXTRACTS_OUT = ['--out <dir>', 'the folder in which extracts/ goes', '.'] as const;
export const LABEL = [
  '--label <key=value>',
  'a label to publish with the result; repeat it for more',
  collectPair,
] as const;
export const TIMEOUT = [
  '--timeout <seconds>',
  'the time that one request may take (default: 1800)',
  parseNumber,
] as const;
export const POWER_METER = [
  '--power-meter <command>',
  'a shell command that keeps printing the watts at the wall, one number a line',
] as const;

/** Small enough for any machine. */
export const EXAMPLE_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
