import { sha256 } from '../files/sha256.ts';
import type { Settings } from '../format/generated/settings.ts';

const SECRET_NAME = /(^|[_-])(api_?key|key|token|secret|password)$/i;

/** Enough of a digest to tell, on resuming, that the value has changed, and too little to find it again. */
function redacted(secret: string): string {
  return `redacted-${sha256(secret).slice(0, 4)}`;
}

function withoutSecretArgument(argument: string, previous = ''): string {
  if (/^-[\w-]+$/.test(previous) && SECRET_NAME.test(previous)) return redacted(argument);
  const [, flag = '', value = ''] = /^(-[\w-]+)=(.*)$/s.exec(argument) ?? [];
  return SECRET_NAME.test(flag) ? `${flag}=${redacted(value)}` : argument;
}

/** Keys are written nowhere, not even in a private run. */
export function withoutSecrets(settings: Settings): Settings {
  const { command, env } = settings;
  const variables = Object.entries(env ?? {}).map(([name, value]) => [
    name,
    SECRET_NAME.test(name) ? redacted(value) : value,
  ]);
  return {
    ...settings,
    ...(command && { command: command.map((argument, at) => withoutSecretArgument(argument, command[at - 1])) }),
    ...(env && { env: Object.fromEntries(variables) }),
  };
}
