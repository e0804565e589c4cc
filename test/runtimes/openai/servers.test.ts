import { expect, test } from 'vitest';
import { answering, CHAT, HELLO, measure, scriptedServer } from '../../support/scripted-server.ts';

test('LM Studio is asked to load the model first, and tells of its context and its other models', async () => {
  const own = { id: 'm', state: 'not-loaded', arch: 'qwen2', quantization: 'Q4_K_M' };
  const { url } = await scriptedServer({
    '/v1/models': { data: [{ id: 'm', owned_by: 'organization_owner' }] },
    '/api/v0/models': (...args) => answering(200, { data: [own, { id: 'other', state: 'loaded' }] })(...args),
    [CHAT]: (...args) => Object.assign(own, { state: 'loaded', loaded_context_length: 4096 }) && HELLO(...args),
  });
  const { identity, checks } = await measure({ url, context: 8192 });
  expect(identity).toMatchObject({ runtime: { name: 'LM Studio', context: 4096 }, model: { quantization: 'Q4_K_M' } });
  expect(checks).toMatchObject({
    model_resident: 'passed',
    effective_context: 'context_differs',
    no_contention_during_run: 'other_model',
  });
});

test("SGLang's slots are compared with the lanes, and sampling that it may ignore is noted", async () => {
  const { url } = await scriptedServer({
    '/v1/models': { data: [{ id: 'm', owned_by: 'sglang' }] },
    '/get_server_info': { version: '0.5.3.post1', max_running_requests: 1 },
  });
  const { identity, findings } = await measure({ url, concurrency: 2, sampling: 'recommended' });
  expect(identity.runtime).toMatchObject({ name: 'SGLang', version: '0.5.3.post1', slots: 1 });
  expect(findings).toEqual(expect.arrayContaining(['fewer_slots', 'sampling_unconfirmed']));
});
