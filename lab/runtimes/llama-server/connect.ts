import { LabError } from '../../base/errors.ts';
import { type JsonObject, jsonIn, objectOf } from '../../files/json-object.ts';
import { listCachedModels } from '../../models/cache.ts';
import { MODELS_PATH } from '../http/address.ts';
import type { Client } from '../http/client.ts';
import { withExtraBody } from '../http/extra-body.ts';
import { askOrFail, quote, unknownModel } from '../http/failures.ts';
import { listOf, sizeOf, textOf } from '../http/fields.ts';
import { aliasesOf, entryFor, listModels, namesOf } from '../openai/models.ts';
import { chatCompletions, promptFields } from '../openai/protocol.ts';
import { noThinkingSwitch } from '../refusals.ts';
import type { GenerateRequest } from '../runtime.ts';
import { type Connection, type ModelStatus, type ServedModel, versionIn } from '../server/contract.ts';
import { ggufOf, namedWeights, type Weights } from '../weights.ts';
import { clientWatcher } from './clients.ts';
import { hasConfigFile, llamaSetup } from './setup.ts';

async function propsOf(client: Client, path: string, timeoutMs?: number): Promise<JsonObject> {
  const { status, json, text } = await askOrFail(client, path, 'Try again.', { timeoutMs });
  if (status === 200 && (json.default_generation_settings || json.role)) return json;
  if (status === 429 || status >= 500) {
    throw new LabError(
      'network',
      `${client.address} is not ready (HTTP ${status}: ${quote(client, text)}).`,
      'Wait until it has loaded its model.',
    );
  }
  throw new LabError(
    'bad_usage',
    `${client.address} does not answer as llama-server does.`,
    'Check --url, or use --runtime openai.',
  );
}

/** llama-server accepts any model name, so an unlisted name must resolve to local weights that the lab can check. */
async function requestedWeights(connection: Connection, isListed: boolean): Promise<Weights | undefined> {
  const { settings } = connection;
  const launchedOn = connection.launched?.weights;
  const named =
    (await namedWeights({ ...settings, ...(launchedOn && { model: undefined }) }, connection)) ?? launchedOn;
  if (named || isListed) return named;
  const isPulled = (await listCachedModels()).some(
    ({ source }) => source && source.repository === settings.model?.split(/[:@]/)[0],
  );
  return isPulled ? ggufOf(settings, connection) : undefined;
}

export async function connectLlamaServer(connection: Connection): Promise<ServedModel> {
  const { client, firstResponse, settings, config } = connection;
  const own = await propsOf(client, '/props');
  const isRouter = own.role === 'router';
  const entries = listOf(firstResponse.json.data);
  const listed = entryFor(settings.model, entries);
  const requested = await requestedWeights(connection, listed !== undefined);
  const entry = listed ?? (requested && !isRouter ? entries[0] : undefined);
  if (!entry && (entries.length > 0 || isRouter))
    throw unknownModel(settings.model, namesOf(entries), 'The path of its GGUF will do too.');
  const model = textOf(entry?.id) ?? settings.model ?? '';
  const about = (path: string): string => (isRouter ? `${path}?${new URLSearchParams({ model })}` : path);
  // A router loads a model when it is first asked about it.
  const props = isRouter ? await propsOf(client, about('/props'), config.timeout_s * 1000) : own;
  if (config.think && textOf(props.chat_template)?.includes('think') === false) throw noThinkingSwitch();

  async function loadedModels(): Promise<string[] | null> {
    if (!isRouter) return [model];
    const response = await client.probe(MODELS_PATH);
    return response && namesOf(listOf(response.json.data).filter(({ status }) => objectOf(status).value === 'loaded'));
  }

  async function readStatus(): Promise<Partial<ModelStatus>> {
    const loaded = await loadedModels();
    if (!loaded) return {};
    const hasOtherModel = loaded.some((name) => name !== model);
    if (!loaded.includes(model)) return { isResident: false, hasOtherModel };
    const now = (await client.probe(about('/props')))?.json;
    if (!now) return {};
    return {
      isResident: now.is_sleeping !== true,
      context: sizeOf(objectOf(now.default_generation_settings).n_ctx),
      path: textOf(now.model_path),
      hasOtherModel,
      instance: textOf(now.media_marker),
    };
  }

  async function tokensIn(content: string, isPrompt: boolean): Promise<number | null> {
    const body = { model, content, add_special: isPrompt, parse_special: true };
    const tokens = (await client.probe('/tokenize', { body }))?.json.tokens;
    return Array.isArray(tokens) ? tokens.length : null;
  }

  async function countTokens(request: GenerateRequest): Promise<number> {
    const body = withExtraBody(promptFields(model, request), settings.extra_body);
    const content = textOf((await client.probe('/apply-template', { body }))?.json.prompt);
    const tokens = content && (await tokensIn(content, true));
    if (tokens) return tokens;
    throw new LabError(
      'network',
      `${client.address} would not count a prompt's tokens.`,
      'It must answer at /apply-template and /tokenize.',
    );
  }

  const seeds = new Set<number>();
  const watchClients = clientWatcher(client, about('/slots'));
  const runtime: ServedModel['runtime'] = {
    id: 'llama-server',
    name: 'llama-server',
    version: versionIn(props.build_info ?? own.build_info),
    slots: sizeOf(props.total_slots),
  };
  return {
    protocol: chatCompletions(model, ({ reusePrefix, sampling }) => {
      if (settings.extra_body?.seed !== null) seeds.add(sampling.seed);
      return { cache_prompt: reusePrefix };
    }),
    promptCache: 'switchable',
    ping: '/health',
    program: /^llama(-server|$)/,
    runtime,
    model: { ref: /\.gguf$/i.test(model) ? null : model || null },
    names: aliasesOf(entry ?? { id: model }, entries),
    requested,
    weightBytes: sizeOf(objectOf(entry?.meta).size),
    models: () => listModels(client),
    readStatus,
    async setup(startup) {
      const isConfigured = await hasConfigFile(startup);
      const setup = llamaSetup(startup, isConfigured);
      if (setup.draft || !isConfigured) return setup;
      const slots = listOf(jsonIn((await client.probe(about('/slots')))?.text ?? ''));
      const drafts = slots.some(({ speculative }) => speculative === true);
      return { ...setup, draft: drafts ? { kind: 'speculative', window: null } : null };
    },
    async watchClients() {
      const checkClients = await watchClients(seeds);
      return async (requests) => ({ check: await checkClients(requests) });
    },
    admit({ tools }) {
      if (tools?.length && objectOf(props.chat_template_caps).supports_tools === false) runtime.drops_tools = true;
    },
    countText: (text) => tokensIn(text, false),
    counter: () => countTokens,
  };
}
