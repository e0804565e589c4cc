import { LabError } from '../../base/errors.ts';

export const MODELS_PATH = '/v1/models';

/** A server's root, from an address with or without a scheme, `/v1` or an endpoint's own path. */
export function parseAddress(text: string): URL {
  const whole = /^[a-z][a-z0-9+.-]*:\/\//i.test(text) ? text : `http://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    // The text is not repeated, as it may hold a password.
    throw new LabError(
      'bad_usage',
      "The server's address is not an HTTP or HTTPS URL.",
      'Write it as http://HOST:PORT.',
    );
  }
  url.pathname = url.pathname.replace(/(\/v1)?(\/chat\/completions)?\/*$|\/api(\/chat)?\/*$/, '');
  return url;
}

export function endpointOf(root: URL, path: string): URL {
  const [name = '', query] = path.split('?');
  const url = new URL(root);
  const base = root.pathname.replace(/\/$/, '');
  // A gateway may have a version of its own in place of /v1.
  url.pathname = base + (/\/v\d\w*(\/openai)?$/.test(base) ? name.replace(/^\/v1/, '') : name);
  for (const [key, value] of new URLSearchParams(query)) url.searchParams.set(key, value);
  return url;
}

export function hostAndPort({ hostname, port, protocol }: URL): { host: string; port: number } {
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || (protocol === 'https:' ? 443 : 80)) };
}

/** Without credentials and query. */
export function shownAddress(url: URL): string {
  return url.origin + url.pathname.replace(/\/$/, '');
}

/** Where to reach a server whose variables tell it to listen at `host`, which may be empty or have a port of its own. */
export function localAddress(host: string | undefined, port: string): string {
  const named = (host?.trim() || '127.0.0.1').replace(/^(\w+:\/\/)?(0\.0\.0\.0|\[::\]|(?=:\d))/, '$1127.0.0.1');
  return /:\d+(\/|$)|:\/\//.test(named) ? named : `${named}:${port}`;
}
