import { writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { CLI } from '../../support/cli.ts';
import { realProgram } from '../../support/outside.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { deadAddress } from '../../support/scripted-server.ts';

/** A reader's shell, whose home is `cwd`, with `aiglab` and llama.cpp on the PATH. */
export async function readersShell(cwd: string) {
  const bin = scratchFolder();
  writeFileSync(join(bin, 'aiglab'), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, { mode: 0o755 });
  const PATH = [bin, dirname(realProgram('llama', 'llama-server')), process.env.PATH].join(delimiter);
  // The lab looks for servers at their usual addresses, where it must not meet those of whoever runs the tests.
  const nowhere = await deadAddress();
  const servers = { OLLAMA_HOST: nowhere, LLAMA_ARG_PORT: new URL(nowhere).port, OPENAI_BASE_URL: nowhere };
  const env = { PATH, HOME: cwd, ...servers, LLAMA_ARG_HOST: '127.0.0.1' };
  return (script: string) => execa('bash', ['-ec', script], { cwd, env, reject: false, stdin: 'ignore' });
}
