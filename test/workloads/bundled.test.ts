import { expect, test } from 'vitest';
import { sha256 } from '../../lab/files/sha256.ts';
import { bundledWorkloads } from '../../lab/workloads/bundled.ts';
import { prose } from '../../lab/workloads/filler/prose.ts';
import { loadWorkload } from '../../lab/workloads/load.ts';
import { calling, converse, measure } from './support.ts';

/** The definition's digest, and that of the first prompts as they are sent. To change either, add a version. */
const RELEASED = {
  'agent@1.0.0': [
    '25995cce6aa7b25a155716b33c17449369bcc8d455de4f80746368bf25141830',
    'fd44ff7cf1dcfbcca884b266bf34f2e721a314f034ff5983c76516efa6f7d749',
  ],
  'automation@2.0.0': [
    '751b0167bfb8616773f6037f1b0f904b9e45cf30cf986a102a961c571674c0dc',
    'b08695b87ccd177fe553a5644af6be0116d6abc4563f6e2eb57c6896263a2623',
  ],
  'chat@1.0.0': [
    '3ca9dfa5f0296855fc2e89f82bcf20a04655bbb8b27d99e79bd45d74b622878f',
    '212c053d21124b487414a99cf79fb0c8659d4c03dc95af14d45d7618b781d915',
  ],
  'essay@1.0.0': [
    '84113a0025feeda1c4634020414893eeb8811efdf780dd8b821892213902e5c6',
    '450796d7fcf6878285540e52762f392840dc796822d8fd2137669fa02abc1eed',
  ],
  'prompt-ladder@1.0.0': [
    'e0eb273fd665daaa09ab02fedbabe48440be5b83aee051b437f93e3cccc0b85a',
    'a15e5475b357467493f5f0553f516bb0d75a4827b13402859868d94aaa95a732',
  ],
  'quick@1.0.0': [
    '820b18d9f16ebc8b35df268b027bf99d64407b9295739276bc7ffc2efef52d01',
    '21543bb768366a427cd050ee37674b60961dd28e49a4645910b0b61105bdd40c',
  ],
  'quick@2.0.0': [
    '7eaae7bc6d9505b3933f6636ac9dd16ea77b07ffc71912169b8c161ab8155eaa',
    '58349256787c16db6f31184dfbbf9c04bcf091f7f55b20289119c2141428066d',
  ],
  'retrieval@1.0.0': [
    '8da9ba1a29e1fa0c79dca68c4220d36df4baf550a988c4bc712a3cadf6dd578c',
    '6b68ef30cf4e5d82c69da322d6ed347898742909d1d3069b95f27ef392d8388f',
  ],
  'standard@1.0.0': [
    'cdeb8c438fee2581f8de2cae0403a00c450373c6fc35055fdfb52343055e8d72',
    'dbec2acdf467183e1608257d4916acf5b9e71c7d99231f782adbe6bf0575f8ac',
  ],
  'tools@1.0.0': [
    'a6345f71910fb1e719a96b31904c2f6ff368f926418d769cac623d65704474be',
    '00bd42e2bab0ec1197a4506ee74df53f5f576da6eb088f1f4c03ae79c7bf8e84',
  ],
};

test('no released workload has changed', async () => {
  const countTokens = async ({ messages }) => messages.flatMap(({ content }) => content.split(/\s+/)).length;
  const found = {};
  for (const { id, version } of await bundledWorkloads()) {
    const { detail, requests } = await measure(`${id}@${version}`, {}, { countTokens, reply: () => ({ text: 'A' }) });
    // Behind a shared prefix the cache stays on, so the opening is new in every run.
    const fixed = (text: string) => (id === 'agent' ? text.replace(/^\[\d+\] /, '') : text);
    const sent = requests.map(({ messages, tools }) => [
      messages.map(({ role, content }) => [role, fixed(content)]),
      tools,
    ]);
    expect(detail.record.workload).toMatchObject({ id, version, bundled: true });
    found[`${id}@${version}`] = [detail.record.workload.definition_sha256, sha256(JSON.stringify(sent))];
  }
  expect(found).toEqual(RELEASED);
});

test('the generated text has not changed', () => {
  expect(sha256(prose('0 depth 262144', 1_300_000))).toBe(
    '1380d9e5f24ebe6ea1212f19e714c357db81b7994d59773162fa462a8e3d08b2',
  );
});

const item = (code) => ['find_item', { code }];

/** Worked out from the prompts, not copied from the checks: a right conversation, then a near miss of its last reply. */
const ANSWERS = {
  quick: {
    capital: [['The capital is Paris.'], 'It is Lyon.'],
    lookup: [['On mondays.'], 'On Saturdays.'],
    planets: [['Jupiter.'], 'Saturn.'],
    function: [['def add(a, b):\n    return a + b'], 'def add(a, b):\n    return a - b'],
    crates: [[`7 crates hold ${7 * 12} bottles.`], '19 bottles.'],
    record: [['{"item": "lamp", "quantity": 3}'], '{"item": "lamp", "quantity": 1}'],
  },
  automation: {
    invoice: [
      [`{"invoice_id":"F-20417","due_date":"2025-04-02","total":${4 * 120 + 35.5}}`],
      '{"invoice_id":"F-20417","due_date":"2025-03-03","total":515.5}',
    ],
    triage: [['{"team":"billing","order":88231}'], '{"team":"delivery","order":88231}'],
    'return-window': [[`{"allowed":true,"refund":${140 - 15}}`], '{"allowed":true,"refund":140}'],
    restock: [['{"reorder":["DESK-7","STOOL-4"]}'], '{"reorder":["DESK-7","SHELF-1","STOOL-4"]}'],
    reschedule: [
      ['{"order":50962,"date":"2025-06-10","slot":"afternoon"}'],
      '{"order":50962,"date":"2025-06-09","slot":"afternoon"}',
    ],
  },
  tools: {
    'one-call': [[calling(item('LADDER-5')), 'LADDER-5 is on shelf 94.'], 'On shelf 27.'],
    arithmetic: [
      [calling(['calculate', { operation: 'multiply', a: 4817, b: 263 }]), `${(4817 * 263).toLocaleString('en')}.`],
      '1266870',
    ],
    'two-items': [[calling(item('SAW-3'), item('LADDER-5')), `They come to ${45 + 38}.`], '130'],
    chain: [[calling(['find_member', { card: 4172 }]), calling(item('SAW-3')), `$${(6 * 3.5).toFixed(2)}`], '21.5'],
    'no-call': [['A hammer.'], 'A saw.'],
  },
  chat: {
    trip: [['a', 'b', 'c', 'In Lisbon.'], 'In Porto.'],
    garden: [['a', 'b', 'c', 'Biscuit.'], 'Rex.'],
  },
};

test.each(Object.keys(ANSWERS))('%s passes right answers and fails wrong ones', async (name) => {
  const { tasks } = await loadWorkload(name);
  expect(tasks.map(({ id }) => id)).toEqual(Object.keys(ANSWERS[name]));
  for (const task of tasks) {
    const [right, wrong] = ANSWERS[name][task.id];
    expect((await converse(task, right)).explanation, task.id).toBeUndefined();
    expect((await converse(task, right.with(-1, wrong))).category, task.id).toBe('checker_failure');
  }
});

test('a right answer to quick stays right when the limit cuts the explanation after it', async () => {
  for (const task of (await loadWorkload('quick')).tasks) {
    const text = `${ANSWERS.quick[task.id][0][0]}\n\nThat is so because 12 of the`;
    expect((await converse(task, [{ text, wasCut: true }])).category, task.id).toBeUndefined();
  }
});

test("each retrieval task's answer is in what the model is sent, and not in its question", async () => {
  const { tasks, definition } = await loadWorkload('retrieval');
  for (const [at, task] of tasks.entries()) {
    expect((await converse(task, [task.firstQuestion().messages[0].content])).category).toBeUndefined();
    expect((await converse(task, [definition.tasks[at].prompt])).category).toBe('checker_failure');
  }
});
