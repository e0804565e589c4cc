// Each run gets prompts of its own, so that the runs are separate trials. They are model-written.
import { createHash } from 'node:crypto';

const SUBJECTS = `bees, lighthouses, bread, tides, chess, volcanoes, libraries, bicycles, glaciers, radio, tea, bridges,
  owls, inflation, vaccines, maps, deserts, violins, compilers, railways, mushrooms, elections, telescopes, rivers,
  football, pottery, batteries, whales, calendars, windmills, insurance, sleep, coral reefs, printing, airports, soil,
  encryption, jazz, earthquakes, museums`.split(/,\s+/);

const FORMS = [
  'Write a long essay on the history of %.',
  'Explain % to a child of eight, in three paragraphs.',
  'Write a story of 200 words in which % matter.',
  'List ten facts about %, with a sentence on each.',
  'Write a Python class that keeps records about %, and explain it.',
  'Write a long letter to a newspaper about %.',
  'Write a dialogue of twelve lines between two friends who disagree about %.',
  'Make a plan for a week of lessons on %.',
  'Write a SQL schema and three queries for a database about %.',
  'Make up a word problem about %, and solve it step by step.',
  'Écris un long paragraphe en français sur ce sujet : %.',
  'Write a poem of five verses about %.',
];

const SYSTEM =
  'You write for a magazine of general knowledge. Its readers are curious and have time, so answer at length, with ' +
  'examples, and never in a single sentence. Do not greet them, and do not say that you are an assistant.';

const draw = (list, ...seed) => list[createHash('sha256').update(seed.join()).digest().readUInt32BE() % list.length];

/** About 1,300 tokens in all: answers end early at times, and lanes begin alike. */
export function workloadOf({ id, settings: { concurrency = 1, sharesPrefix, depth } }) {
  const promptAt = (at) => draw(FORMS, id, at, 'form').replace('%', draw(SUBJECTS, id, at));
  // Without an opening to set them apart, lanes write the same tokens, which count once.
  const length = depth ? 3 : sharesPrefix ? 6 : Math.ceil(11 / concurrency);
  return {
    id: 'audit-calibration',
    version: '1.0.0',
    publish: true,
    cache: sharesPrefix || depth ? 'warm' : 'cold',
    max_output_tokens: depth ? 200 : 112,
    ...(sharesPrefix && { system: SYSTEM }),
    tasks: Array.from({ length }, (_, at) => ({
      id: `task-${at}`,
      prompt: promptAt(at),
      ...(depth && { fixed_length: true }),
      ...(sharesPrefix && { follow_ups: [{ prompt: promptAt(at + length) }] }),
    })),
  };
}
