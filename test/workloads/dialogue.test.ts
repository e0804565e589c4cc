import { describe, expect, test } from 'vitest';
import { RequestFailure } from '../../lab/runtimes/runtime.ts';
import { loadWorkload } from '../../lab/workloads/load.ts';
import { createSearch } from '../../lab/workloads/search.ts';
import { calling, converse, load, measure, workloadFile } from './support.ts';

describe('tools', async () => {
  const tasks = Object.fromEntries((await loadWorkload('tools')).tasks.map((task) => [task.id, task]));
  const ladder = calling(['find_item', { code: 'LADDER-5' }]);

  test('give their results back, each as the answer to its call', async () => {
    const calls = calling(
      ['find_item', { code: ' ladder-5' }],
      ['find_item', { code: 'NONE' }],
      ['calculate', { operation: 'add', a: 0.1, b: 0.2 }],
      ['calculate', { operation: 'divide', a: 1, b: 0 }],
    );
    const { category, asked } = await converse(tasks['one-call'], [calls, '94']);
    const [assistant, ...results] = asked[1].messages.slice(2);
    expect(category).toBeUndefined();
    expect(asked[1].tools.map(({ name }) => name)).toEqual(['find_member', 'find_item', 'calculate']);
    expect(assistant).toEqual({ role: 'assistant', content: '', ...calls });
    expect(results.map(({ answers }) => answers)).toEqual(calls.toolCalls);
    expect(results.map(({ content }) => JSON.parse(content))).toMatchObject([
      { shelf: 94 },
      { error: expect.any(String) },
      { result: 0.3 },
      { error: expect.any(String) },
    ]);
  });

  test.each([
    ['a guess', ['94'], 'missing_tool_call', 1],
    ['an unknown tool', [calling(['open_door', {}])], 'wrong_tool_call', 1],
    ['wrong arguments', [calling(['find_item', { code: 'SAW-3' }]), '94'], 'wrong_tool_call', 2],
    ['arguments that are not JSON', [calling(['find_item', '{code:'])], 'malformed_tool_call', 1],
    ['arguments against the schema', [calling(['find_item', { code: 5 }])], 'malformed_tool_call', 1],
    [
      'arguments that nest too deep',
      [calling(['find_item', `{"code":"A","b":${'['.repeat(50_000)}${']'.repeat(50_000)}}`])],
      'malformed_tool_call',
      1,
    ],
    ['a call without a name', [calling(['', 'find it'])], 'malformed_tool_call', 1],
    ['a call that was cut off', [{ ...calling(['', '{"na']), wasCut: true }], 'truncated', 1],
    ['a reply that was cut off before any call', [{ text: 'Let me', wasCut: true }], 'truncated', 1],
    ['endless calls', [ladder], 'turn_limit', 6],
  ])('%s is a result of its kind', async (_, replies, category, requests) => {
    const result = await converse(tasks['one-call'], replies);
    expect([result.category, result.asked.length]).toEqual([category, requests]);
  });

  test('a needless call is wrong', async () => {
    expect((await converse(tasks['no-call'], [ladder, 'A hammer.'])).category).toBe('wrong_tool_call');
  });

  test('a run publishes the number of calls and their time, also of a task whose next request failed', async () => {
    const reply = ({ messages }, count) => {
      if (count === 2) throw new RequestFailure('server_error', 'Down.');
      return messages.at(-1).role === 'user' ? { ...ladder, reason: 'tool_calls' } : { text: '94' };
    };
    const { extract, outcomes } = await measure('tools', {}, { reply });
    expect(outcomes.map(({ tool_ms }) => tool_ms.length)).toEqual([1, 1, 1, 1, 1]);
    expect(outcomes.map((outcome) => outcome.failure_category)).toEqual([
      'server_error',
      'wrong_tool_call',
      'missing_tool_call',
      'wrong_tool_call',
      'wrong_tool_call',
    ]);
    expect(extract.repetitions[0].metrics.tool_calls).toBe(5);
    expect(extract.metrics.tool_latency_ms.status).toBe('measured');
  });
});

describe('chat', () => {
  test('later turns build on the first, which alone is cold', async () => {
    const { requests, outcomes, detail } = await measure(
      'chat',
      {},
      { reply: (_, count) => ({ text: `Reply ${count}` }) },
    );
    expect(requests[1].messages).toEqual([
      ...requests[0].messages,
      { role: 'assistant', content: 'Reply 1' },
      { role: 'user', content: 'What should we pack for the weather?' },
    ]);
    expect(outcomes[0].requests.map(({ cold }) => cold)).toEqual([true, false, false, false]);
    const { first_turn_ttft_ms: first, later_turn_ttft_ms: later } = detail.analysis.metrics;
    expect([first.status, later.status]).toEqual(['measured', 'measured']);
  });

  test('a wrong answer names its turn and does not end the conversation', async () => {
    const turns = '[{ prompt: b, check: { equals: B } }, { prompt: c, max_output_tokens: 300, check: { equals: C } }]';
    const { tasks } = await load(`tasks: [{ id: a, prompt: a, follow_ups: ${turns} }]`);
    const { explanation, asked } = await converse(tasks[0], ['A', 'wrong', 'C']);
    expect(explanation).toBe('in turn 2, it is not "B"');
    expect(asked.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([256, 256, 300]);
    expect(tasks[0]).toMatchObject({ checked: true, maxOutputTokens: 300 });
  });
});

describe('retrieval', () => {
  test('a rare word outweighs a common one, and a short passage a long one', () => {
    const search = createSearch([
      { title: 'A', text: 'the cat and his hat\n\nan otter in a river\n \nan Otter' },
      { title: 'B', text: 'the dog\n\nthe bird\n\n東京の天気' },
    ]);
    expect(search('The otter?', 2)).toEqual(['[A] an Otter', '[A] an otter in a river']);
    expect(search('天気は', 5)).toEqual(['[B] 東京の天気']);
    expect(search('zebra', 5)).toEqual([]);
  });

  test('the search is timed, its passages stand before the prompt, and it is no tool call', async () => {
    const body = 'cache: warm\ncorpus: [{ title: T, file: d }]\ntasks: [{ id: a, retrieve: 1, prompt: Which key? }]';
    const { requests, outcomes, extract } = await measure(workloadFile(body, { d: 'No lock.\n\nThe red key.\n' }));
    expect(requests[0].messages).toEqual([{ role: 'user', content: '[T] The red key.\n\nWhich key?' }]);
    expect(outcomes[0].search_ms).toHaveLength(1);
    expect(extract.repetitions[0].metrics).toMatchObject({ tool_calls: 0, tool_latency_ms: outcomes[0].search_ms[0] });
  });
});
