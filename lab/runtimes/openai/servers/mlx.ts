import { isAbsolute, resolve } from 'node:path';
import { LabError } from '../../../base/errors.ts';
import type { HttpResponse } from '../../http/client.ts';
import { askOrFail, modelsSentence, quote } from '../../http/failures.ts';
import { sizeOf } from '../../http/fields.ts';
import { isLocalModel } from '../../local-model.ts';
import { optionIn } from '../../server/command-line.ts';
import { versionIn } from '../../server/contract.ts';
import { type Dialect, type DialectConnection, oneToken, SHORT_TIMEOUT } from '../dialect.ts';
import { namesOf } from '../models.ts';
import { CHAT_PATH, seedUnlessGreedy } from '../protocol.ts';

/** Its name for the model that it was started on. Under any other spelling it would load that model again. */
const DEFAULT_MODEL = 'default_model';

/** It lists the Hugging Face cache, and its own model only if that is a folder. */
function startedOn({ owner, entries }: DialectConnection): string[] {
  return [...namesOf(entries).filter(isAbsolute), ...[optionIn(owner?.commandLine, '--model') ?? []].flat()];
}

function load({ client, config, onProgress }: DialectConnection, model: string): Promise<HttpResponse> {
  onProgress?.({ step: 'Loading the model' });
  const options = { body: oneToken(model), timeoutMs: config.timeout_s * 1000 };
  return askOrFail(client, CHAT_PATH, "See the server's log for the cause.", options);
}

export const mlx: Dialect = {
  id: 'mlx',
  name: 'mlx-lm',
  port: 8080,
  launch: { command: ['mlx_lm.server'], flags: ({ folder }) => ({ '--model': folder }) },
  recognises: async ({ client, firstResponse, entries }) =>
    /^BaseHTTP\//.test(String(firstResponse.headers.server)) &&
    entries.every(({ owned_by: owner }) => owner === undefined) &&
    'status' in ((await client.ask('/health', SHORT_TIMEOUT).catch(() => undefined))?.json ?? {}),
  /** It loads the very model that it is asked for, or fails, so a name need not be listed. */
  async chooseModel(connection) {
    const { model } = connection.settings;
    const isOwn = model === undefined || model === DEFAULT_MODEL || connection.launched?.weights;
    if (!isOwn) return isLocalModel(model) ? resolve(model) : model;
    const [started] = startedOn(connection);
    return started ?? ((await load(connection, DEFAULT_MODEL)).status === 200 ? DEFAULT_MODEL : undefined);
  },
  async describe(connection, model) {
    const { client, entries, owner } = connection;
    const option = (flag: string): string | undefined => optionIn(owner?.commandLine, flag);
    const name = startedOn(connection).includes(model) ? DEFAULT_MODEL : model;
    const { status, json, text } = await load(connection, name);
    if (status !== 200) {
      const message = `mlx-lm could not run "${model}" (HTTP ${status}: ${quote(client, text)}).`;
      throw new LabError(
        'model_not_found',
        message,
        `${modelsSentence(namesOf(entries))} Give an MLX model with --model.`,
      );
    }
    const [kvBits, hasDraftModel] = [sizeOf(option('--kv-bits')), option('--draft-model') !== undefined];
    const hasAdapter = name === DEFAULT_MODEL && option('--adapter-path') !== undefined;
    return {
      runtime: {
        version: versionIn(String(json.system_fingerprint).split('-')[0]),
        // Either of these turns batching off.
        slots: kvBits || hasDraftModel ? 1 : sizeOf(option('--decode-concurrency')),
        kv_type: kvBits ? `${kvBits}bit` : null,
        draft: hasDraftModel ? { kind: 'draft model', window: sizeOf(option('--num-draft-tokens')) } : null,
      },
      model: { ref: model === DEFAULT_MODEL || isAbsolute(model) ? null : model },
      names: [name],
      checkpoint: hasAdapter ? null : { location: model },
      // Each list of models scans the cache.
      ping: '/health',
      holdsToolCalls: true,
      fields: (request) => ({
        model: name,
        repeat_penalty: undefined,
        // At 1 it would still run the penalty on every token.
        repetition_penalty: request.sampling.repeat_penalty === 1 ? 0 : request.sampling.repeat_penalty,
        ...(request.fixedLength && { ignore_eos: undefined }),
        ...seedUnlessGreedy(request),
      }),
    };
  },
};
