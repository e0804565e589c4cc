import { setTimeout } from 'node:timers/promises';
import { LabError } from '../../base/errors.ts';
import { type JsonObject, objectOf } from '../../files/json-object.ts';
import type { CheckCode } from '../../record/generated/trial.ts';
import { withExtraBody } from '../http/extra-body.ts';
import { requireAccess, unknownModel } from '../http/failures.ts';
import { amountOf, countOf, sizeOf, textOf } from '../http/fields.ts';
import { chatCompletions } from '../openai/protocol.ts';
import type { GenerateRequest, SentRequest } from '../runtime.ts';
import { type Connection, type ModelStatus, type ServedModel, versionIn, wordIn } from '../server/contract.ts';
import { namedWeights } from '../weights.ts';
import { measurePreambles, type PromptReader, preambleAccounting } from './cached-preamble.ts';
import { blobIn, isNamed, LAUNCHED_MODEL, modelsIn, nameOf, postOrFail } from './models.ts';
import { ollamaChat } from './protocol.ts';
import { ollamaSetup } from './setup.ts';

const LEAST_LOAD_SECONDS = 600;
const UNLOAD = { polls: 100, everyMs: 100 };
/** An upper bound on Ollama's time for templating and tokenizing, which it does not report. */
const QUEUE_MS = { least: 300, perPromptToken: 0.05 };
/** Recurrent layers and sliding windows may be unable to resume from an earlier prompt's opening. */
const FORGETFUL_LAYERS = /\.(ssm|shortconv|wkv)\.|sliding_window/;

async function unloadOthers({ client, signal, onProgress }: Connection, model: string): Promise<void> {
  const others = async (): Promise<JsonObject[]> =>
    ((await modelsIn(client, 'ps')) ?? []).filter((entry) => !isNamed(entry, model));
  for (const name of (await others()).map(nameOf)) {
    onProgress?.({ step: `Unloading ${name}` });
    await client.probe('/api/generate', { body: { model: name, keep_alive: 0, stream: false } });
  }
  for (let poll = 0; poll < UNLOAD.polls && (await others()).length > 0; poll++)
    await setTimeout(UNLOAD.everyMs, undefined, { signal });
}

/** Ollama lists no clients. With one request at a time, a delay that its timings do not explain means another one. */
function checkQueueing(requests: readonly SentRequest[], lanes: number, slots: number | null): CheckCode {
  const timed = requests.filter(({ runtime_total_ms, prompt_eval_ms, ttft_ms }) =>
    [runtime_total_ms, prompt_eval_ms, ttft_ms].every((ms) => typeof ms === 'number'),
  );
  if (lanes > 1 || timed.length === 0) return 'not_reported';
  function hasQueued(request: SentRequest): boolean {
    // Sampling and sending are not timed either, so the first token bounds the wait as well.
    const untilFirst = Math.min(
      request.ttft_ms ?? Infinity,
      (request.runtime_total_ms ?? 0) - (request.decode_ms ?? 0),
    );
    const unexplained = untilFirst - (request.load_ms ?? 0) - (request.prompt_eval_ms ?? 0);
    return unexplained > QUEUE_MS.least + QUEUE_MS.perPromptToken * (request.prompt_tokens ?? 0);
  }
  if (timed.some(hasQueued)) return 'other_client';
  // In a spare slot, another client keeps nobody waiting.
  return slots === 1 ? 'passed' : 'not_reported';
}

function reasoningEffort({ think }: GenerateRequest): JsonObject {
  return think === null ? {} : { reasoning_effort: think ? 'medium' : 'none' };
}

/** The `compatible` API is Ollama's /v1, which takes no options and so runs at the server's own context. */
export async function connectOllama(connection: Connection, api: 'own' | 'compatible'): Promise<ServedModel> {
  const { client, firstResponse, settings, config, onProgress } = connection;
  const launchedOn = connection.launched?.weights;
  const tags = await modelsIn(client, 'tags');
  if (!tags) {
    requireAccess(client, await client.ask('/api/tags').catch(() => firstResponse));
    const code = firstResponse.status === 429 || firstResponse.status >= 500 ? 'network' : 'bad_usage';
    throw new LabError(
      code,
      `${client.address} does not answer as Ollama does (HTTP ${firstResponse.status}).`,
      'Check --url and --runtime.',
    );
  }
  const [only] = tags.length === 1 ? tags.map(nameOf) : [];
  const wanted = launchedOn ? LAUNCHED_MODEL : (settings.model ?? only);
  const entry = wanted === undefined ? undefined : tags.find((tag) => isNamed(tag, wanted));
  if (!entry)
    throw unknownModel(wanted, tags.map(nameOf), 'Get another with `ollama pull`, or measure a GGUF with --launch.');
  const model = nameOf(entry);
  const shown = (await client.probe('/api/show', { body: { model } }))?.json ?? {};
  function requireCapability(capability: string, verb: string, remedy: string): void {
    if (Array.isArray(shown.capabilities) && !shown.capabilities.includes(capability))
      throw new LabError('unsupported_model', `Ollama says that this model cannot ${verb}.`, remedy);
  }
  if (config.think) requireCapability('thinking', 'think', 'Leave --think out.');

  const options = api === 'own' ? { num_ctx: connection.context, num_thread: settings.threads } : {};
  // Left to itself, Ollama cuts a prompt that does not fit, and does not say so.
  const loading = api === 'own' ? { model, options, truncate: false, shift: false } : { model };
  const withExtras = (body: JsonObject): JsonObject =>
    api === 'own' ? withExtraBody(body, settings.extra_body) : body;
  const timeoutMs = Math.max(config.timeout_s, LEAST_LOAD_SECONDS) * 1000;
  const isRelayed = textOf(entry.remote_host ?? shown.remote_host) !== null;
  if (settings.allow_unload) await unloadOthers(connection, model);
  onProgress?.({ step: 'Loading the model' });
  const load = { body: withExtras({ ...loading, stream: false }), timeoutMs };
  if (!isRelayed) await postOrFail(client, '/api/generate', 'load the model', load);

  const details = objectOf(shown.details ?? entry.details);
  // The MLX runner has a blob for each tensor, and serves one request at a time.
  const isMlx = details.format === 'safetensors';
  const blob = isMlx ? null : blobIn(shown);
  async function readStatus(): Promise<Partial<ModelStatus>> {
    const [installed, loaded] = [await modelsIn(client, 'tags'), isRelayed ? null : await modelsIn(client, 'ps')];
    const manifest = installed && (textOf(installed.find((tag) => isNamed(tag, model))?.digest) ?? 'removed');
    // Two names of one manifest share a runner, which is listed under the name that was loaded first.
    const own = loaded?.find(
      (tag) => isNamed(tag, model) || (tag.digest !== undefined && tag.digest === entry?.digest),
    );
    const [size, onGpu] = [sizeOf(own?.size), amountOf(own?.size_vram)];
    return {
      isResident: loaded && own !== undefined,
      context: sizeOf(own?.context_length),
      path: blob?.path ?? null,
      manifest,
      hasOtherModel: loaded?.some((tag) => tag !== own) ?? null,
      gpuShare: size === null || onGpu === null ? null : Math.min(1, onGpu / size),
    };
  }

  const chat = ollamaChat(loading);
  async function render(request: JsonObject): Promise<string | null> {
    const body = withExtras({ ...request, stream: false, _debug_render_only: true });
    return textOf(objectOf((await client.probe('/api/chat', { body, timeoutMs }))?.json._debug_info).rendered_template);
  }

  async function promptOf(request: GenerateRequest): Promise<string> {
    const rendered = await render(chat.body({ ...request, maxOutputTokens: 1 }));
    if (rendered !== null) return rendered;
    throw new LabError(
      'unsupported_model',
      'Ollama would not show the prompt that it makes.',
      'Update it, or use a workload that is not sized in tokens.',
    );
  }

  const version = versionIn(firstResponse.json.version);
  const canRender = !/^0\.(\d|1[01])\./.test(version ?? '0.0.');
  const oneToken = { ...loading, options: { ...options, num_predict: 1 } };
  const reader: PromptReader = {
    render: (messages) => render({ ...oneToken, messages, ...(config.think !== null && { think: config.think }) }),
    async read(prompt) {
      const body = withExtras({ ...oneToken, prompt, raw: true, stream: false });
      return countOf((await client.probe('/api/generate', { body, timeoutMs }))?.json.prompt_eval_count);
    },
  };
  const preambles = canRender && !isRelayed ? await measurePreambles(reader) : null;
  const modelInfo = objectOf(shown.model_info);
  const keepsPrefix = !Object.keys(modelInfo).some((key) => FORGETFUL_LAYERS.test(key));
  const bosTokens = modelInfo['tokenizer.ggml.add_bos_token'] === true ? 1 : 0;
  let slots: number | null = null;
  const accounting = preambleAccounting(preambles, keepsPrefix && connection.slots === 1);
  return {
    protocol: api === 'own' ? chat : chatCompletions(model, reasoningEffort),
    promptCache: 'always',
    ping: '/api/version',
    program: /^ollama/,
    isRelayed,
    holdsToolCalls: true,
    runtime: { name: 'Ollama', version, threads: options.num_thread, slots: isMlx ? 1 : null },
    model: {
      ref: launchedOn ? null : model,
      family: wordIn(details.family),
      parameter_size: wordIn(details.parameter_size),
      quantization: wordIn(details.quantization_level),
      digest: blob?.digest,
    },
    names: [model, textOf(entry.remote_model ?? shown.remote_model) ?? model],
    requested: (await namedWeights({ artifact: settings.artifact }, connection)) ?? launchedOn,
    models: async () => ((await modelsIn(client, 'tags')) ?? []).map(nameOf),
    readStatus,
    setup(startup) {
      const setup = ollamaSetup(startup);
      slots = isMlx ? 1 : (setup.slots ?? null);
      return setup;
    },
    correctUsage(request) {
      const correct = accounting(request);
      // The MLX runner's eval_duration also spans the last step of the prompt and the end token, so the stream is timed.
      return isMlx ? (usage) => ({ ...correct(usage), decode_ms: null }) : correct;
    },
    // Nobody else has the address of a server that the lab started.
    watchClients: async () => async (requests) => ({
      check: launchedOn && !settings.url ? 'passed' : checkQueueing(requests, connection.slots, slots),
    }),
    admit({ tools }) {
      if (tools?.length) requireCapability('tools', 'call tools', 'Choose another model or workload.');
    },
    counter: (encode) =>
      encode && canRender && api === 'own'
        ? async (request) => bosTokens + (await encode(await promptOf(request)))
        : undefined,
  };
}
