import { LabError } from '../../base/errors.ts';
import { withExtraBody } from '../http/extra-body.ts';
import { modelsSentence } from '../http/failures.ts';
import { streamReply } from '../http/stream.ts';
import {
  type Chunk,
  type GenerateRequest,
  RequestFailure,
  type Runtime,
  type StreamEvent,
  type Watch,
} from '../runtime.ts';
import { checksOf } from './checks.ts';
import type { ClientReport } from './contract.ts';
import { type Baseline, baselineOf, type Server, withoutSubject } from './identity.ts';
import { isSameModel } from './model-names.ts';
import { observer } from './observe.ts';
import { lazyCodec, SentPrompts, wasCut } from './prompt-length.ts';
import { declaredWeights, requireRightWeights, servedNames } from './requested-weights.ts';

function requireAsAsked({ identity, status }: Baseline, { settings, launched }: Server): void {
  const { quantization } = identity.model;
  if (settings.quant !== undefined && settings.quant.toUpperCase() !== quantization?.toUpperCase()) {
    const message = `The served model is ${quantization ?? 'of an unknown quantisation'}, not ${settings.quant}.`;
    throw new LabError('bad_usage', message, 'Leave --quant out, or name another model.');
  }
  if (launched && settings.context !== undefined && (status.context ?? settings.context) !== settings.context) {
    throw new LabError(
      'bad_usage',
      `The server was started for a context of ${settings.context}, and made it ${status.context}.`,
      `Pass --context ${status.context}. Servers round a context, and keep it within the model's own.`,
    );
  }
}

/** A call that the server held back until it was whole says nothing of when the first token was made. */
function withoutHeldCalls(chunks: Chunk[]): Chunk[] {
  const first = chunks.findIndex(({ kind }) => kind !== 'tool_call');
  return first < 0 ? [] : chunks.slice(first);
}

/** A server that the lab has connected to, as a runtime. */
export async function serverRuntime(server: Server): Promise<Runtime> {
  const { client, served, settings } = server;
  const observe = await observer(served, server);
  let previous = await observe();
  let baseline = await baselineOf(previous, server);
  let hasRun = false;
  let hasOtherModelAnswered = false;
  requireRightWeights(baseline.loaded, baseline, server);
  requireAsAsked(baseline, server);
  const weights = baseline.loaded ?? declaredWeights(baseline, server);
  const codec = lazyCodec(weights);
  let answered = new SentPrompts();

  const knownNames = new Set<string>();

  function noteName(model: string | undefined): void {
    if (model === undefined || knownNames.has(model)) return;
    const names = servedNames(baseline, server);
    if (names.length === 0 || names.some((name) => isSameModel(name, model))) knownNames.add(model);
    else hasOtherModelAnswered = true;
  }

  /** A request is sent again only if it was refused for a field that cannot change the answer. */
  async function* send(request: GenerateRequest, signal: AbortSignal): AsyncGenerator<StreamEvent> {
    const body = withExtraBody(served.protocol.body(request), settings.extra_body);
    try {
      yield* streamReply(client, { ...served.protocol, body: () => body }, request, signal);
    } catch (error) {
      const isRefusal = error instanceof RequestFailure && error.category === 'request_refused';
      if (!isRefusal || !served.refusedFields?.learn(request, body, error.message)) throw error;
      yield* send(request, signal);
    }
  }

  async function* generate(request: GenerateRequest, signal: AbortSignal): AsyncGenerator<StreamEvent> {
    const correct = served.correctUsage?.(request);
    try {
      for await (const event of send(request, signal)) {
        if (event.type === 'done') {
          event.usage = correct?.(event.usage) ?? event.usage;
          answered.add(request, event.usage.prompt_tokens ?? null);
          noteName(event.model);
        }
        if (event.type === 'chunks' && served.holdsToolCalls) event.chunks = withoutHeldCalls(event.chunks);
        yield event;
      }
    } catch (error) {
      if (error instanceof RequestFailure && error.category === 'model_not_found')
        error.message += ` ${modelsSentence(await served.models())}`;
      throw error;
    }
  }

  async function hadCutPrompt(context: number | null): Promise<boolean> {
    for (const prompt of answered.all) if (await wasCut(prompt, context, codec)) return true;
    return false;
  }

  async function watch(): Promise<Watch> {
    const before = await observe();
    const checkClients = await served.watchClients?.();
    answered = new SentPrompts();
    let report: ClientReport | undefined;
    return {
      counters: () => report?.counters,
      target: hasOtherModelAnswered ? { pid: null } : before.location.target,
      async finish(requests) {
        report = await checkClients?.(requests);
        const clients = report?.check ?? 'not_reported';
        const after = await observe();
        // A model that loads on demand, or a proxy that connects on demand, is visible only after the first requests.
        const wasIncomplete = !baseline.location.modelProcess && baseline.status.isResident !== true;
        const hasFailure = requests.some(({ failure }) => failure);
        if (!hasRun && wasIncomplete && !hasFailure) baseline = await baselineOf(after, server);
        if (!hasRun && hasOtherModelAnswered) baseline.identity = withoutSubject(baseline.identity, server);
        const unsent = [...(served.refusedFields?.unsent ?? [])].sort();
        if (unsent.length > 0) baseline.identity.runtime.unsent_fields = unsent;
        const wasPromptCut = await hadCutPrompt(after.status.context ?? before.status.context);
        const evidence = { baseline, previous, before, after, requests, clients, wasPromptCut, hasOtherModelAnswered };
        [hasRun, previous] = [true, after];
        return checksOf(evidence, server);
      },
    };
  }

  const encode = async (text: string): Promise<number> => {
    const length = (await codec())?.encode(text).length;
    if (length !== undefined) return length;
    throw new LabError(
      'unsupported_model',
      "The lab cannot read this model's tokenizer.",
      'Use a workload that is not sized in tokens.',
    );
  };
  return {
    get identity() {
      return baseline.identity;
    },
    privateIdentity: {
      url: client.address,
      pid: baseline.location.pid,
      model: baseline.status.path,
      manifest: baseline.status.manifest ?? null,
    },
    promptCache: served.promptCache,
    countTokens: served.counter?.(weights?.info && encode),
    countText: async (text) => (await served.countText?.(text)) ?? (await codec())?.encode(text).length ?? null,
    admit(request) {
      if (request.tokenIds)
        throw new LabError(
          'bad_usage',
          'A server takes messages, not token ids.',
          'Use the native or the command runtime.',
        );
      served.admit?.(request);
      if (served.runtime.drops_tools) baseline.identity.runtime.drops_tools = true;
    },
    generate,
    watch,
    close: async () => server.launched?.stop(),
  };
}
