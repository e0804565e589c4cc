// Our engine's decode rate over several requests at once, as a result line. It is what llama-batched-bench measures.
// Usage: node together.js EXECUTABLE MODEL THREADS REQUESTS PROMPT STEPS [ISA]
import { resolveSampling } from '../../../dist/measure/plan/sampling.js';
import { startEngine } from '../../../dist/runtimes/native/engine/resident.js';

const { sampling } = resolveSampling({});
const [executable, model, ...rest] = process.argv.slice(2);
const [threads, slots, prompt, steps] = rest.map(Number);
// A request that starts early needs tokens to spare, so that every one still runs when the last has done its steps.
const maxTokens = steps + 2 * slots;
const engine = await startEngine({ executable, model, threads, slots, context: prompt + maxTokens, isa: rest[4] });

/** When each token of a request came. */
async function arrivals(slot) {
  const tokens = Array.from({ length: prompt }, (_, at) => 1 + slot + at);
  const times = [];
  for await (const event of engine.generate({
    tokens,
    maxTokens,
    stopTokens: [],
    reusePrefix: false,
    sampling,
  }))
    if (event.type === 'tokens') times.push(...event.ids.map(() => performance.now()));
  return times;
}

const requests = await Promise.all(Array.from({ length: slots }, (_, slot) => arrivals(slot)));
await engine.close();
const last = requests.reduce((a, b) => (b[0] > a[0] ? b : a));
const [from, to] = [last[0], last[steps]];
if (requests.some((times) => times.at(-1) < to)) throw new Error('The requests did not all run together.');
console.log(`TOGETHER_RESULT decode_tokens=${slots * steps} decode_ms=${to - from}`);
