import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { blocksOf } from '../../support/manual.ts';
import { workspace } from '../../support/workspace.ts';
import { readersShell } from './shell.ts';

const PAGE = 'docs/getting-started.md';

// The walk begins once aiglab is installed. test/real/package/install.test.ts covers the line that installs it.
test('the walk of Getting started, word for word, ends with a site of two signed results', async () => {
  const { folder, path } = workspace();
  const shell = await readersShell(folder);
  const { exitCode, stdout, stderr } = await shell(blocksOf(PAGE, 'sh').join(''));
  expect(exitCode, stderr).toBe(0);

  // The sample's figures are another machine's, but each of its rows is there. A quiet run may have no notes.
  const labels = blocksOf(PAGE, 'text')[0].match(/^ *[A-Z][\w ,]+?(?= {2})/gm);
  expect(labels.length).toBeGreaterThan(10);
  expect(labels.filter((label) => label !== 'Notes' && !stdout.includes(`\n${label}  `))).toEqual([]);

  expect(stdout).toMatch(/signer +passed/);
  expect(stdout).toContain('2 verified, 0 failed');
  expect(readdirSync(path('first-results'))).toEqual(expect.arrayContaining(['report.html', 'results.tgz']));
  const site = readFileSync(path('first-results', 'site', 'index.html'), 'utf8');
  for (const text of ['SmolLM2-135M-Instruct', 'Q8_0', 'Q4_0']) expect(site).toContain(text);
});
