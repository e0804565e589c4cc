// Other weights are only one way to write other tokens. While another way is open, the audit accuses nobody.

import type { Reason } from './reasons.ts';
import type { Recording } from './recording.ts';
import type { Sample } from './sample.ts';
import type { Scores } from './score.ts';

const CALIBRATED_KV_TYPES = ['auto', 'f32', 'f16', 'bf16', 'float16', 'bfloat16', 'q8_0'];
const PRINTS_DATE = /\b(strftime_now|date_string|datetime)\b/;
/** Other quantisations were seen to leave a recent token 3 times as often as they took one up. */
const PENALTY_RATIO = 6;

/** A penalty only ever moves the choice away from tokens that were just used. Noise moves it both ways. */
function looksPenalised({ choices }: Scores): boolean {
  const swaps = choices.flat().flatMap(({ repeats }) => (repeats && repeats.token !== repeats.top ? repeats : []));
  const left = swaps.filter(({ top }) => top).length;
  return left >= PENALTY_RATIO * (swaps.length - left + 1);
}

/** Why the runtime may have had other tokens than those that were rebuilt, though as many. */
function uncertainty({ identity }: Pick<Recording, 'identity'>, sample: Sample, chatTemplate: string): string | false {
  const { answers, skipped } = sample;
  if (skipped.prompt_differs) return 'it counted some prompts otherwise than this file does';
  if (answers.some(({ isCounted }) => !isCounted)) return 'it did not count its tokens';
  if (identity.runtime.id === 'native') return false;
  if (identity.runtime.id === 'command') return 'the lab cannot see what a command makes of its prompt';
  if (PRINTS_DATE.test(chatTemplate)) return "the chat template may print the server's date";
  if (answers.some(({ hasTools }) => hasTools)) return 'servers spell tools in ways of their own';
  return answers.some(({ source }) => source === 'thinking') && 'it took the tags out of its thinking';
}

export function doubtsAbout(
  recording: Pick<Recording, 'config' | 'identity'>,
  scored: Sample & Scores,
  { chatTemplate, architecture }: { chatTemplate: string; architecture: string },
): Reason[] {
  const { runtime } = recording.identity;
  const { kv_type: kvType } = runtime;
  const { extra_body: extraBody, unsent_settings: unsent } = recording.config;
  const uncertain = uncertainty(recording, scored, chatTemplate);
  const doubts: (Reason | false | undefined)[] = [
    kvType?.split('+').some((type) => !CALIBRATED_KV_TYPES.includes(type.toLowerCase())) && {
      code: 'coarse_kv_cache',
      message: `Its KV cache was ${kvType}, which may change the tokens as much as other weights do.`,
    },
    Boolean(extraBody || unsent?.includes('sampling')) && {
      code: 'changed_requests',
      message: 'Its requests were changed or lacked the sampling settings, so decoding may not have been greedy.',
    },
    architecture === 'gpt-oss' &&
      runtime.id !== 'native' && {
        code: 'other_arithmetic',
        message: "llama.cpp scales this model's positions otherwise than the engine does, and that changes tokens too.",
      },
    looksPenalised(scored) && {
      code: 'looks_penalised',
      message: 'The tokens avoid recent ones, as under a repetition penalty that the server applies unasked.',
    },
    uncertain !== false && {
      code: 'uncertain_tokens',
      message: `The runtime may have had other tokens than were rebuilt: ${uncertain}.`,
    },
  ];
  return doubts.flatMap((doubt) => doubt || []);
}
