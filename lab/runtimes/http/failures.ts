import { LabError, messageOf, systemCodeOf } from '../../base/errors.ts';
import { jsonIn, objectOf } from '../../files/json-object.ts';
import type { RequestFailureCategory } from '../../record/generated/trial.ts';
import { RequestFailure } from '../runtime.ts';
import type { AskOptions, Client, HttpResponse } from './client.ts';
import { textOf } from './fields.ts';

const LONGEST_QUOTE = 500;
const TOO_LONG =
  /exceed_context_size|context_length_exceeded|(exceed|longer than|greater than|maximum).{0,60}context|context.{0,40}(exceeded|overflow)|prompt is too long/i;
const UNREACHABLE_CODES = ['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'ENOTFOUND'];

/** A server's error message, redacted and then shortened. Shortening first could split a secret. */
export function quote(client: Client, text: string): string {
  const { error, message, detail } = objectOf(jsonIn(text));
  const words = textOf(objectOf(error).message) ?? textOf(error) ?? textOf(message) ?? textOf(detail) ?? text;
  return client.redact.message(words).replace(/\s+/g, ' ').trim().slice(0, LONGEST_QUOTE);
}

function categoryOf(status: number, text: string): RequestFailureCategory {
  if (status === 401 || status === 403) return 'access_denied';
  if (status === 404) return 'model_not_found';
  if (status === 429) return 'rate_limited';
  if (TOO_LONG.test(text)) return 'prompt_too_long';
  return status >= 500 ? 'server_error' : 'request_refused';
}

const isRedirect = (status: number): boolean => status >= 300 && status < 400;

export function statusFailure(client: Client, status: number, text: string): RequestFailure {
  const category = categoryOf(status, text);
  const words = isRedirect(status) ? 'a redirect, which the lab does not follow' : quote(client, text);
  const isFatal = category === 'access_denied' || category === 'model_not_found';
  return new RequestFailure(category, `HTTP ${status}: ${words}`, { isFatal });
}

/** An error that came after a 200. */
export function streamFailure(client: Client, text: string): RequestFailure {
  return new RequestFailure(TOO_LONG.test(text) ? 'prompt_too_long' : 'stream_error', quote(client, text));
}

function causeOf(client: Client, error: unknown): string {
  return client.redact.message(messageOf(error).trim() || (systemCodeOf(error) ?? 'no reason given'));
}

export function connectionFailure(client: Client, error: unknown): RequestFailure {
  const isGone = UNREACHABLE_CODES.includes(systemCodeOf(error) ?? '');
  const message = `The connection to ${client.address} failed: ${causeOf(client, error)}.`;
  return new RequestFailure(isGone ? 'runtime_gone' : 'connection_failed', message, { isFatal: isGone, cause: error });
}

/** Asks for something without which nothing can be measured. `remedy` is for a server that does not answer. */
export async function askOrFail(
  client: Client,
  path: string,
  remedy: string,
  options?: AskOptions,
): Promise<HttpResponse> {
  const response = await client.ask(path, options).catch((error) => {
    client.signal?.throwIfAborted();
    const isCertificate = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(systemCodeOf(error) ?? '');
    const advice = isCertificate ? 'To trust a certificate of your own, name its file in NODE_EXTRA_CA_CERTS.' : remedy;
    throw new LabError('network', `Cannot reach ${client.address}: ${causeOf(client, error)}.`, advice);
  });
  requireAccess(client, response);
  return response;
}

/** Throws for a refused key or a redirect, after which no request could succeed. */
export function requireAccess(client: Client, { status, text, headers }: HttpResponse): void {
  if (categoryOf(status, '') === 'access_denied') {
    const message = `${client.address} refused access (HTTP ${status}: ${quote(client, text)}).`;
    throw new LabError('access_denied', message, "Set OPENAI_API_KEY to the server's key.");
  }
  if (isRedirect(status)) {
    const message = `${client.address} redirects to ${quote(client, headers.location ?? 'nowhere')}.`;
    throw new LabError(
      'bad_usage',
      message,
      'The lab follows no redirect. If you trust that address, give it as --url.',
    );
  }
}

export function modelsSentence(models: readonly string[]): string {
  return models.length === 0 ? 'The server lists no model.' : `The server has: ${models.join(', ')}.`;
}

export function unknownModel(model: string | undefined, models: readonly string[], remedy = ''): LabError {
  const message = model === undefined ? 'No model is named.' : `The server has no model named "${model}".`;
  return new LabError('model_not_found', message, `${modelsSentence(models)} Give one with --model. ${remedy}`.trim());
}
