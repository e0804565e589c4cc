import { expect, test } from 'vitest';
import { runWorkload } from '../../lab/measure/run.ts';
import { RequestFailure } from '../../lab/runtimes/runtime.ts';
import { CHAT, ending, event, measure, scriptedServer, streaming } from '../support/scripted-server.ts';
import { readJournal, SMOKE, workspace } from '../support/workspace.ts';
import { complaints, copyOf, forge, measured } from '../verify/support.ts';

const publishing = { files: { 'smoke.yaml': { ...SMOKE, publish: true } }, settings: { publish: ['tokens'] } };
const transcriptsIn = (folder) => readJournal(folder).flatMap(({ transcripts = [] }) => transcripts);

test('tokens stay private unless they are asked for, even those of a published workload', async () => {
  const { detail, runFolder } = await measured({ files: publishing.files });
  expect(JSON.stringify(detail)).not.toMatch(/It is|transcripts/);
  expect(transcriptsIn(runFolder)[0]).toMatchObject({ text: 'It is Paris.', piece_lengths: [2, 3, 7] });
});

test('published tokens are those of the measured requests, without an error, and the private run yields them', async () => {
  function reply(_, count) {
    if (count === 3) throw new RequestFailure('server_error', 'no file /home/someone/model');
    return { text: `Paris ${count}` };
  }
  const { detail, folder, runFolder } = await measured({ ...publishing, script: { reply } });
  expect(detail.record.transcripts.map(({ slot, turns }) => [slot, turns[0].text])).toEqual([
    [1, 'Paris 2'],
    [2, ''],
    [3, 'Paris 4'],
  ]);
  expect(JSON.stringify(detail)).not.toContain('someone');
  expect(await complaints(folder, { source: runFolder })).toBe('');
});

test("a command's ids are published, and what it printed is not", async () => {
  async function* generate() {
    const output = { text: 'loading /home/someone/model: Paris', ids: [5, 6] };
    yield { type: 'done', reason: 'stop', usage: { completion_tokens: 2 }, output };
  }
  const { detail } = await measured({ ...publishing, script: { generate } });
  expect(detail.record.transcripts[0].turns[0]).toMatchObject({ text: '', token_ids: [5, 6] });
});

test('a private workload, and more tokens than a reader takes, are refused before anything runs', async () => {
  const settings = { runtime: 'native', model: 'absent.gguf', publish: ['tokens'] };
  await expect(runWorkload(workspace().path('smoke.yaml'), settings)).rejects.toThrow('bundled or published');
  await expect(runWorkload('quick', { ...settings, repetitions: 4000 })).rejects.toThrow('may write 2304000 tokens');
});

test('an answer that was left out, doubled or cut otherwise fails', async () => {
  const { folder } = await measured(publishing);
  for (const [edit, complaint] of [
    [(all) => all.pop(), 'lack 1 of the measured attempts'],
    [(all) => all.push(all[0]), 'stands twice'],
    [(all) => all[0].turns.pop(), 'not as many as its requests'],
    [(all) => all[0].turns[0].piece_lengths.pop(), 'do not add up'],
  ]) {
    const copy = copyOf(folder);
    await forge(copy, 'detail.json', ({ record }) => edit(record.transcripts));
    expect(await complaints(copy)).toContain(complaint);
  }
});

test.each([
  ['as token_ids', (id) => ({ token_ids: [id] }), [7, 8]],
  ['in its logprobs', (id) => ({ logprobs: { content: [{ id }] } }), [7, 8]],
  ['for only some tokens', (id) => (id === 7 ? { token_ids: [id] } : {}), []],
])('ids that a server gives %s are never asked for, and kept if whole', async (_, fields, kept) => {
  const pieces = [7, 8].map((id) => event({ choices: [{ delta: { content: ` w${id}` }, ...fields(id) }] }));
  const server = await scriptedServer({ [CHAT]: streaming([...pieces, ending(2)]) });
  const { runFolder } = await measure({ url: server.url });
  expect(transcriptsIn(runFolder)[0].token_ids).toEqual(kept);
  expect(JSON.stringify(server.sentTo(CHAT)[0].body)).not.toMatch(/logprobs|token_ids|opening/);
});
