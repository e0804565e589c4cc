import { count } from '../../base/phrases.ts';
import { exceedsLimit } from '../set-aside.ts';
import { counted, type Rules, rule, type SetupFacts } from './rule.ts';

/** Whether the runtime did what the requests asked of it. */
export const REQUEST_RULES: Rules<SetupFacts> = {
  sampling_unconfirmed: rule(
    ({ record: { identity, config } }) =>
      ['openai', 'lmstudio', 'litellm'].includes(identity.runtime.id) &&
      identity.runtime.name !== 'llama-server' &&
      (config.sampling.top_k > 0 || config.sampling.min_p > 0 || config.sampling.repeat_penalty !== 1),
    "top_k, min_p and repeat_penalty are no part of OpenAI's protocol. They were sent, but the server may ignore them.",
    'sampling unconfirmed',
  ),
  seed_stops_batching: rule(
    ({ record: { identity, config }, isConcurrent }) =>
      identity.runtime.id === 'mlx' &&
      isConcurrent &&
      config.sampling.temperature > 0 &&
      !config.extra_body?.omitted.includes('seed'),
    `mlx-lm serves requests with a seed one at a time. To have it batch them, sample greedily or pass --extra-body '{"seed": null}'.`,
    'not batched',
  ),
  extra_body: rule(
    ({ record: { config } }) => {
      const { added = 0, omitted = [] } = config.extra_body ?? {};
      const published = config.invocation?.extra_body !== undefined;
      const changes = [
        { added, omitted: [] },
        { added: 0, omitted },
      ];
      return changes.filter((own) => own.added + own.omitted.length > 0).map((own) => ({ ...own, published }));
    },
    ({ added, omitted, published }) =>
      added > 0
        ? `Requests carried ${count(added, 'extra field')}, which ${published ? 'detail.json has' : 'the user did not publish'}.`
        : `Requests left out ${omitted.join(', ')}, so the server's own defaults stood in for the published values.`,
    'changed requests',
  ),
  tools_dropped: rule(
    ({ record }) => record.identity.runtime.drops_tools,
    "The model's chat template has no place for tools, so the model may never have been shown them.",
    'tools not shown',
  ),
  length_not_fixed: rule(
    ({ requests }) =>
      counted(
        requests.filter(
          ({ fixed_length: length, completion_tokens: tokens }) => length && (tokens ?? length) !== length,
        ),
      ),
    (off) => `The runtime did not keep to the fixed output length in ${count(off.count, 'request')}.`,
    'length not fixed',
  ),
  limit_ignored: rule(
    ({ record: { config }, requests }) =>
      counted(requests.filter(({ completion_tokens }) => exceedsLimit(completion_tokens, config.max_output_tokens))),
    (over) => `The runtime went past the output limit in ${count(over.count, 'request')}.`,
    'output limit ignored',
  ),
};
