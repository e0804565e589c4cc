import { unescape as percentDecoded } from 'node:querystring';
import { sha256 } from '../files/sha256.ts';
import type { Settings } from '../record/generated/settings.ts';

const SECRET_NAME =
  /(^|[_.-])((api|access|auth|client|secret)?(key|token|secret)|api[_-]?keys|passw(or)?d|passphrase|credentials?|cookie|auth|authorization|bearer)$/i;
/** The word before the credentials of an Authorization header. */
const SCHEME = /^(bearer|basic|token)\s+/i;

/** A word, and what parts it from a value, as in `--flag value`, `NAME=value`, `Header: value` and `"field": value`. */
const NAME_IN_TEXT = /(?<![\w.-])([\w.-]+)(\\?["']\s*:\s*|:\s*|=|\s+)/g;
const QUOTED = /^(\\?["'])(.+?)(?<!\\)\1/s;
const WORD = /^(?![-{[])[^\s"'\\]+/;
const REST_OF_HEADER = /^[^\n"'\\]+/;

type Replace = (secret: string) => string;

/** Every query value is treated as a secret, since gateways give their keys all sorts of names. */
function inAddress(address: string, replace: Replace): string {
  return address
    .replace(/^((?:[a-z]+:\/\/)?)([^/?]+)@/i, (_, scheme: string, user: string) => `${scheme}${replace(user)}@`)
    .replace(/(?<=[?&][^=&]*=)[^&]+/g, replace);
}

/** Names come as `api_key`, `api-key`, `apiKey` and `APIKey`. */
function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name.replace(/(?<=[A-Za-z\d])(?=[A-Z][a-z])|(?<=[a-z\d])(?=[A-Z])/g, '_'));
}

/** What the secret after `name` looks like, if it has no quotes. Undefined where no secret follows, as in "the key is". */
function secretAfter(name: string, separator: string): RegExp | undefined {
  if (!isSecretName(name)) return undefined;
  if (separator.trim() === '') return /^(-|bearer$)/i.test(name) ? WORD : undefined;
  return separator.startsWith(':') ? REST_OF_HEADER : WORD;
}

/** One argument may hold a header, JSON or a whole shell command. */
function inText(given: string, replace: Replace): string {
  const text = given.replace(/\b[a-z]+:\/\/[^\s"']+/gi, (address) => inAddress(address, replace));
  let [clean, done] = ['', 0];
  for (const { 0: lead, 1: name = '', 2: separator = '', index } of text.matchAll(NAME_IN_TEXT)) {
    const unquoted = index >= done && secretAfter(name, separator);
    if (!unquoted) continue;
    const start = index + lead.length;
    const rest = text.slice(start);
    const [, quote = '', secret = unquoted.exec(rest)?.[0]] = QUOTED.exec(rest) ?? [];
    if (!secret) continue;
    clean += text.slice(done, start) + quote + replace(secret);
    done = start + quote.length + secret.length;
  }
  return clean + text.slice(done);
}

function inValue(value: string, name: string, replace: Replace): string {
  if (isSecretName(name)) return replace(value);
  return /^[a-z]+:\/\//i.test(value) ? inAddress(value, replace) : inText(value, replace);
}

function inArgument(argument: string, previous: string, replace: Replace): string {
  // After a switch such as --no-auth comes the next flag, which is no secret.
  if (/^(-[\w.-]+|bearer)$/i.test(previous) && isSecretName(previous) && !argument.startsWith('--'))
    return replace(argument);
  const [, name, value = ''] = /^([\w.-]+)=(.*)$/s.exec(argument) ?? [];
  return name === undefined ? inValue(argument, '', replace) : `${name}=${inValue(value, name, replace)}`;
}

function inFields<T>(value: T, name: string, replace: Replace): T {
  if (typeof value === 'string') return inValue(value, name, replace) as T;
  if (Array.isArray(value)) return value.map((item) => inFields(item, name, replace)) as T;
  if (value === null || typeof value !== 'object') return value;
  // All that lies under a name such as `credentials` is secret, whatever its own name.
  const nameOf = (key: string): string => (isSecretName(name) ? name : key);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, inFields(item, nameOf(key), replace)]),
  ) as T;
}

/** The settings, with `replace` applied to each key, password and token in them. */
function replaceSecrets(settings: Settings, replace: Replace): Settings {
  const { command, env, extra_body, url, ready, power_meter } = settings;
  return {
    ...settings,
    ...(command && { command: command.map((argument, at) => inArgument(argument, command[at - 1] ?? '', replace)) }),
    ...(env && { env: inFields(env, '', replace) }),
    ...(extra_body && { extra_body: inFields(extra_body, '', replace) }),
    ...(url && { url: inAddress(url, replace) }),
    ...(ready && { ready: inAddress(ready, replace) }),
    // A shell command may hold a key anywhere.
    ...(power_meter && { power_meter: replace(power_meter) }),
  };
}

export function apiKey(): string | undefined {
  return process.env.OPENAI_API_KEY?.trim() || undefined;
}

/** Removes secrets from a server's output, which may repeat them. */
export interface Redactor {
  /** For errors and logs. */
  message(text: string): string;
  /** For answers and names. It skips short secrets, so a dummy key such as "ollama" or "EMPTY" does not alter them. */
  data(text: string): string;
}

const SHORTEST = { message: 4, data: 8 };

function spellingsOf(secret: string): string[] {
  const plain = percentDecoded(secret);
  const password = plain.slice(plain.indexOf(':') + 1);
  const asHeader = plain.includes(':') ? [Buffer.from(plain).toString('base64')] : [];
  return [secret, plain, password, encodeURIComponent(plain), JSON.stringify(plain).slice(1, -1), ...asHeader];
}

export function redactorOf(settings: Settings): Redactor {
  const secrets = [apiKey() ?? ''];
  replaceSecrets(settings, (secret) => {
    // A server may repeat a token without the "Bearer" before it.
    secrets.push(secret, secret.replace(SCHEME, ''));
    return secret;
  });
  const spellings = [...new Set(secrets.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  const without = (shortest: number): Replace => {
    const found = spellings.filter(({ length }) => length >= shortest);
    return (text) => found.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
  };
  return { message: without(SHORTEST.message), data: without(SHORTEST.data) };
}

/** Four digits of the digest show on resuming that a secret has changed, and are too few to recover it. */
function redacted(secret: string): string {
  return `redacted-${sha256(secret).slice(0, 4)}`;
}

/** Keys are written nowhere, not even in a private run. */
export function withoutSecrets(settings: Settings): Settings {
  const key = apiKey();
  const { command, ...rest } = replaceSecrets(settings, redacted);
  // A launched server may take its key under a flag of any name.
  return { ...rest, ...(command && { command: command.map((word) => (word === key ? redacted(word) : word)) }) };
}
