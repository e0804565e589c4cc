import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { PACKAGE_ROOT } from '../../../lab/files/locations.ts';
import { CLI } from '../../support/cli.ts';
import { workspace } from '../../support/workspace.ts';

const read = (path) => readFileSync(`${PACKAGE_ROOT}/${path}`, 'utf8');

test("the workflow's gate step, on the manual's file, passes a loss of 2% and fails one of 9%", async () => {
  const { run } = parse(read('docs/examples/github-gate.yaml')).jobs.gate.steps.find(({ id }) => id === 'gate');
  const definition = parse(/```yaml\n(id: gate\n.*?)```/s.exec(read('docs/experiments.md'))[1]);
  const {
    folder: cwd,
    path,
    write,
  } = workspace({ 'gate.yaml': { ...definition, build: 'install -D engine.sh build/engine' } });
  const env = { GITHUB_STEP_SUMMARY: path('summary'), AIGLAB_CACHE: path('cache') };
  const bash = (script) => execa('bash', ['-eo', 'pipefail', '-c', script], { cwd, env, reject: false });
  async function commit(ms) {
    write(
      'engine.sh',
      `#!/bin/sh\necho X_RESULT prompt_tokens=10 prefill_ms=0.5 decode_tokens=3 decode_ms=${ms} >&2\n`,
    );
    await bash('git init && git add engine.sh && git -c user.name=T -c user.email=t@example.org commit -m Change');
  }
  async function gate() {
    const { exitCode } = await bash(`aiglab() { node '${CLI}' "$@"; }; ${run}`);
    return [exitCode, /Gate: (\w+)/.exec(readFileSync(path('summary'), 'utf8'))?.[1]];
  }
  await commit(0.1);
  await bash('git update-ref refs/remotes/origin/main HEAD');
  await commit(0.102);
  expect(await gate()).toEqual([0, 'passed']);
  await commit(0.11);
  expect(await gate()).toEqual([1, 'failed']);
});
