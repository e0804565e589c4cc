import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { scratchFolder } from '../../support/scratch.ts';

/** As a user's shell has it, without what `npm run` adds. */
export const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|userconfig|cache))|^NODE_ENV$/i.test(name)),
);

export const npm = (cwd: string, args: string[], env = {}) =>
  execa('npm', args, { cwd, env: { ...USER_ENV, ...env }, extendEnv: false });

export const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

/** Someone's empty project, outside the checkout and in a path with a space. */
export function newProject() {
  const project = join(scratchFolder(), 'their project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  return project;
}

export async function pack(from: string, into: string, ...flags: string[]) {
  const { stdout } = await npm(from, ['pack', '--silent', '--pack-destination', into, ...flags]);
  return join(into, stdout.split('\n').at(-1));
}
