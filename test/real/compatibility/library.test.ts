import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../lab/files/locations.ts';
import { copyOf } from '../../verify/support.ts';

test("the programs of 0.1.0's manual compile strictly, and those that need no model run", async () => {
  const cwd = copyOf(join(PACKAGE_ROOT, 'test/compatibility/manual/fixtures/0.1.0'));
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(PACKAGE_ROOT, join(cwd, 'node_modules/aiglab'));
  const files = readdirSync(cwd).filter((name) => name.endsWith('.ts'));
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', types: [] };
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ type: 'module' }));
  writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  await execa(join(PACKAGE_ROOT, 'node_modules/.bin/tsc'), { cwd });
  // anagram.ts imports parrot.ts.
  const { stdout } = await execa(process.execPath, ['anagram.js'], { cwd });
  expect(stdout).toBe('plugin:parrot completed\n1 of 2 right');
});
