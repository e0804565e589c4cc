import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { uncommittedChanges } from '../../lab/experiment/commits/uncommitted.ts';
import { aiglab } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { workspace } from '../support/workspace.ts';

const GATE = { id: 'x', workload: './smoke.yaml', runtime: 'command', command: ['sh', 'engine'], pairs: 4, warmups: 0 };
const gateOf = (main, change) => ({ ...GATE, variants: { main, change } });

const { folder: cwd, path, write } = workspace({ engine: 'echo one', 'x.yaml': GATE });
const git = (...args) => execaSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.org', ...args], { cwd });
git('init');
git('add', '.');
for (const message of ['One', 'Two']) git('commit', '--allow-empty', '--no-gpg-sign', '-m', message);

const changesWith = (main, change) => {
  write('x.yaml', gateOf(main, change));
  return uncommittedChanges(path('x.yaml'));
};

test('only changes to the commit that a variant names count as left out', async () => {
  const [head, parent] = [{ ref: 'HEAD' }, { ref: 'HEAD~1' }];
  expect(await changesWith(head, head)).toBeUndefined();
  write('engine', 'echo two');
  expect(await changesWith(parent, parent)).toBeUndefined();
  expect(await changesWith(parent, head)).toEqual({ variants: ['change'], areVariantsEqual: false });
  expect(await changesWith(head, { ...head, env: { FAST: '1' } })).toMatchObject({ areVariantsEqual: false });
});

async function gate(main, change) {
  write('engine', 'echo two');
  write('x.yaml', gateOf({ ref: main }, { ref: change }));
  const env = { AIGLAB_CACHE: scratchFolder() };
  return aiglab(['experiment', 'x.yaml', '--gate', '--format', 'markdown'], { cwd, env });
}

test('a gate does not pass a change that was never committed', async () => {
  const { exitCode, stderr } = await gate('HEAD', 'HEAD');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('your changes are not committed')]);
});

test('with Markdown on stdout, why it failed and what was left out are still said', async () => {
  const { exitCode, stdout, stderr } = await gate('HEAD~1', 'HEAD');
  expect(exitCode).toBe(3);
  expect(stderr).toMatch(/^Left out +Your uncommitted changes are not in change/m);
  expect(stderr).toMatch(/^Errors +main, change: The command printed no result/m);
  expect(stdout).not.toMatch(/printed no|runs\//);
});
