import { onTestFinished } from 'vitest';
import { startEngine } from '../../../lab/runtimes/native/engine/resident.ts';
import { GREEDY } from '../../support/sampling.ts';
import { executable } from './engine.ts';
import { PROMPT } from './models.ts';

export async function resident(model, options = {}) {
  const engine = await startEngine({ executable, model, context: 400, threads: 2, ...options });
  onTestFinished(engine.close);
  return engine;
}

export const request = (changes) => ({
  tokens: PROMPT,
  maxTokens: 12,
  stopTokens: [],
  reusePrefix: false,
  sampling: GREEDY,
  ...changes,
});

export async function answer(engine, changes = {}, onTokens = () => {}) {
  const ids = [];
  for await (const event of engine.generate(request(changes), changes.signal)) {
    if (event.type === 'done') return { ids, ...event };
    ids.push(...event.ids);
    onTokens();
  }
}
