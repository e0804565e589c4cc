import { expect, test } from 'vitest';
import { storedPlan } from '../../lab/measure/plan/plan.ts';
import { planRun } from '../../lab/measure/plan/run-plan.ts';
import { redactorOf, withoutSecrets } from '../../lab/runtimes/secrets.ts';

const SECRET = 'made-up-0123456789';
const marked = (value) => JSON.stringify(value).replace(/redacted-[0-9a-f]{4}/g, '@');
const filled = (value) => JSON.parse(JSON.stringify(value).replaceAll('@', SECRET));

function expectRedacted(settings, stored = settings) {
  expect(marked(withoutSecrets(filled(settings)))).toBe(JSON.stringify(stored));
  expect(redactorOf(filled(settings)).message(`refused ${SECRET}`)).toBe('refused [redacted]');
}

test.each([
  'accessToken',
  'apiKey',
  'APIKey',
  'HFToken',
  'clientSecret',
  'dbPassword',
  'api_key',
  'apikey',
  'auth.token',
])('%s is a secret as a field, a variable and a flag', (name) => {
  expectRedacted({ extra_body: { nested: [{ [name]: '@' }] } });
  expectRedacted({ env: { [name]: '@' } });
  expectRedacted({ command: ['serve', `--${name}`, '@', `--${name}=@`] });
});

test.each([
  [['-H', 'Authorization: @']],
  [
    ['-H', 'Authorization: Bearer @'],
    ['-H', 'Authorization: @'],
  ],
  [['--header=authorization:Basic @'], ['--header=authorization:@']],
  [['--header', 'X-Api-Key: @']],
  [['--credit', 'Bearer @']],
  [['--header', 'Bearer', '@']],
  [['--config', '{"port": 1, "accessToken": "@"}']],
  [['-c', 'A=1 HF_TOKEN=@ serve --apiKey "@" --api-key @ --port 1']],
  [
    ['-c', "curl -H 'Authorization: Bearer @' -s"],
    ['-c', "curl -H 'Authorization: @' -s"],
  ],
  [['-c', 'curl -d "{\\"apiKey\\":\\"@\\"}"']],
  [['-c', 'curl http://localhost/v1?sig=@ -s']],
])('a secret inside the arguments %j is found', (command, stored = command) => {
  expectRedacted({ command }, { command: stored });
});

test('so is one in a text of extra_body, or under a secret name', () => {
  expectRedacted({ extra_body: { headers: ['Bearer @'], credentials: { value: '@' } } });
});

test('settings that only sound like secrets stay', () => {
  const settings = {
    command: ['sh', '-c', 'run --maxTokens 8 --tokenizer t.json --no-auth --port 1', '--no-auth', '--monkey', 'x'],
    extra_body: { maxTokens: '8', topK: '40', system: 'The key is under the mat.' },
  };
  expect(withoutSecrets(settings)).toEqual(settings);
});

test('neither the stored plan nor its published part has one', async () => {
  const settings = filled({ command: ['serve', '-H', 'Authorization: Bearer @'], extra_body: { accessToken: '@' } });
  const plan = await planRun('quick', {
    runtime: 'llama-server',
    launch: true,
    model: 'a.gguf',
    publish: ['command', 'extra_body'],
    ...settings,
  });
  expect(plan.cells[0].config.invocation.command).toHaveLength(3);
  expect(JSON.stringify(storedPlan(plan))).not.toContain(SECRET);
});
