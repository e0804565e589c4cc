import { LabError } from '../format/errors.ts';

export function requireFit(prompt: number, output: number, context: number): void {
  if (prompt + output <= context) return;
  throw new LabError(
    'prompt_too_long',
    `A prompt of ${prompt} tokens and an answer of up to ${output} do not fit a context of ${context}.`,
    `Pass --context ${prompt + output} or more, or lower --max-output-tokens. A prompt is never cut.`,
  );
}
