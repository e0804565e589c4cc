// Made-up results for the site's tests and its benchmark: the record of a real run, with other names and other times.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');

/** From 0 to 1, and the same for the same words. */
export const chance = (...words) => Number.parseInt(sha256(words.join(' ')).slice(0, 8), 16) / 2 ** 32;

export function recordIn(folder) {
  return JSON.parse(readFileSync(`${folder}/detail.json`, 'utf8')).record;
}

const IS_TIME = /^(wall_s|started_s|ms|p50|p90|p99|\w+_ms)$/;

function slowed(value, factor, key = '') {
  if (typeof value === 'number') return IS_TIME.test(key) ? Number((value * factor).toPrecision(12)) : value;
  if (Array.isArray(value)) return value.map((own) => slowed(own, factor, key));
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([name, own]) => [name, slowed(own, factor, name)]));
}

/** `speed` is relative to the original's. No two ids have the same timings, so none is a copy of another. */
export function variantOf(original, id, changes = {}) {
  const { speed = 1, day = 0, labels = {}, depth } = changes;
  const { model = 'Model', quantization = 'Q8_0', machine = 'Chip', runtime = 'native', version = '1' } = changes;
  const trials = original.trials.map((trial) => slowed(trial, (1 + (chance(id, trial.index) - 0.5) / 1000) / speed));
  const record = { ...structuredClone({ ...original, trials: [] }), trials };
  const started_at = new Date(Date.UTC(2026, 0, 1) + day * 86_400_000).toISOString();
  Object.assign(record, { run_id: id, source_seal_digest: `sha256:${sha256(id)}`, started_at });
  Object.assign(record.config, { labels, ...(depth && { depth }) });
  Object.assign(record.identity.runtime, { id: runtime, version });
  Object.assign(record.identity.model, {
    name: model,
    ref: model,
    quantization,
    digest: `sha256:${sha256(model + quantization)}`,
  });
  record.host.captured_at = started_at;
  record.host.cpu.brand.value = machine;
  return record;
}

const CHIPS = [
  'Ryzen 9 7950X',
  'Core i9-14900K',
  'Ryzen 7 5800X',
  'Xeon w9-3495X',
  'EPYC 9654',
  'Core Ultra 7 155H',
  'Altra Max',
];
const MODELS = ['Alder-8B-Instruct', 'Birch-3B-Chat', 'Cedar-14B', 'Dogwood-1.5B-Coder', 'Elm-32B-Instruct'];

/** Result number `serial` of a community in which a few models and machines have most of the runs. */
export function communityResult(original, serial, { models, machines }) {
  const pick = (what, count) => Math.floor(chance(serial, what) ** 2 * count);
  const named = (names, at) =>
    names[at % names.length] + (at < names.length ? '' : ` v${Math.floor(at / names.length) + 1}`);
  const [model, machine] = [named(MODELS, pick('model', models)), named(CHIPS, pick('machine', machines))];
  const quantization = ['Q4_K_M', 'Q8_0', 'Q5_K_M'][pick('quantization', 3)];
  const runtime = ['llama-server', 'ollama', 'native'][pick('runtime', 3)];
  const day = chance(serial, 'day') * 300;
  const factors = [
    0.1 + chance(model),
    0.3 + chance(machine),
    0.7 + chance(quantization) / 2,
    0.8 + chance(runtime, machine) / 3,
  ];
  const speed =
    factors.reduce((all, own) => all * own, 0.95 + chance(serial) / 10) * (runtime === 'ollama' && day > 150 ? 1.2 : 1);
  const version = `0.${20 + Math.floor(day / 75)}`;
  return variantOf(original, `run-${serial}`, { model, quantization, machine, runtime, version, day, speed });
}
