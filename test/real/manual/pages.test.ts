// Runs the commands in the manual's shell blocks, page by page and in their order. The three lists below say all that
// is left out or changed. test/docs.test.ts gives every command, as it is written, to the real parser.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../lab/files/locations.ts';
import { RELEASES } from '../../compatibility/releases.ts';
import { aiglab } from '../../support/cli.ts';
import { blocksOf, PAGES, shellLinesOf } from '../../support/manual.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { SMOKE, workspace } from '../../support/workspace.ts';
import { readersShell } from './shell.ts';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

const NOT_RUN = [
  // These need a server or a build of the reader's own. test/real/servers/ has the real servers.
  /--runtime (openai|mlx)|--runtime ollama .*--launch|llama-server,ollama|bench --model qwen|\.\/build\/|vllm serve/,
  // These need files of the reader's own.
  /theirs\.tgz|before\.json|imatrix\.gguf/,
  // The tests of experiments, of bisecting, of audits and of recipes run these.
  /^aiglab experiment (?!.*--dry-run)|^aiglab (bisect|audit)|--publish tokens|pull .*Q4_K_M/,
  // These take minutes at any size.
  /--search|bench .*--reference/,
];

/** The tiny synthetic model on the bundled engine stands in for other runtimes, and for large models and prompts. */
const STAND_INS = [
  [/--runtime (ollama|vllm)( --model \S+)?/, '--runtime native --model model.gguf'],
  [/synth (moe-4gb|qwen2\.5-0\.5b)/, (_, shape) => `synth ${shape === 'moe-4gb' ? 'moe-tiny' : 'tiny'}`],
  [/:(512,8k,32k|16k)/, ':256'],
  [/load (agent|quick)/, 'load ./mine.yaml'],
  ['2000~500', '200~50'],
  ['100-300', '10-30'],
  ['llama-bench.json post.md', 'post.md'],
  ['llama-bench.json', 'post.md'],
];

/** Flags that are added to make a command short. */
const SHORTER = {
  run: '--warmups 0 --repetitions 1 --limit 1 --max-output-tokens 8',
  load: '--duration 0.3',
  quality: '--tokens 64',
};

function adapted(line: string) {
  const own = STAND_INS.reduce((text, [from, to]) => text.replace(from, to), line);
  const flags = !line.includes('--help') && SHORTER[line.split(' ')[1]];
  return flags ? own.replace(/ -- |$/, (end) => ` ${flags}${end}`) : own;
}

const COPY_RESULTS = `cp -R '${PACKAGE_ROOT}/extracts' .`;

/** What a page takes its reader to have done already. */
const BEFORE = {
  'docs/comparing.md': COPY_RESULTS,
  'docs/sharing.md': `mkdir .ssh && ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519
    aiglab run quick --runtime native --model ${MODEL} ${SHORTER.run}`,
};

const tiny = join(scratchFolder(), 'model.gguf');
beforeAll(async () => expect((await aiglab(['model', 'synth', 'tiny', '--out', tiny])).exitCode).toBe(0));

/** A folder with the files that the manual's commands name. */
async function readersFolder(files = {}) {
  const { folder, path } = workspace({
    'mine.yaml': SMOKE,
    'support.yaml': SMOKE,
    'gsm8k.jsonl': blocksOf('docs/workloads.md', 'json')[0],
    'trace.jsonl': blocksOf('docs/load.md', 'json')[0],
    'policy.yaml': { required_checks: ['artifact_hash'], allow_synthetic: false },
    'read-plug.sh': 'while :; do echo 84.2; sleep 0.1; done',
    ...files,
  });
  cpSync(tiny, path('model.gguf'));
  cpSync(join(PACKAGE_ROOT, 'docs/examples'), path('docs/examples'), { recursive: true });
  cpSync(RELEASES[0].path('inputs/llama-bench.md'), path('post.md'));
  const shell = await readersShell(folder);
  await shell('chmod +x read-plug.sh');
  return { path, shell };
}

// The walk has its own test. The README repeats commands of the pages, and the benchmarks are run by hand.
const OWN_PAGES = PAGES.filter((page) => !/README|getting-started|benchmarks|architecture/.test(page));

/** Several pages show the same view of their results. It is made once. */
const shown = new Set();

test.each(OWN_PAGES)('the commands of %s work', async (page) => {
  const { path, shell } = await readersFolder();
  expect((await shell(BEFORE[page] ?? ':')).exitCode).toBe(0);
  const all = shellLinesOf(page);
  const variables = all.filter((line) => /^\w+=\S+$/.test(line));
  const lines = new Set(all.filter((line) => line.startsWith('aiglab ') && !NOT_RUN.some((own) => own.test(line))));
  expect(lines.size).toBeGreaterThan(0);
  const newest = (isWanted) => readdirSync(path('extracts')).filter(isWanted).sort().at(-1);
  for (const line of lines) {
    if (shown.has(line)) continue;
    if (/^aiglab (compare|report|chart) /.test(line)) shown.add(line);
    const command = adapted(line)
      .replace('RUN_ID', () => newest((id) => id.includes('-quick-')))
      .replace('QUALITY_ID', () => newest((id) => id.includes('-quality-')));
    const { exitCode, stdout, stderr } = await shell([...variables, command].join('\n'));
    expect(exitCode, `${command}\n${stdout}\n${stderr}`).toBe(0);
    expect(stdout, command).not.toBe('');
  }
});

test('the preview in Workloads is what the lab prints for such a file', async () => {
  const rows = ['How many legs has a spider?,4,6,8,10,2', 'What is 2 + 2?,4,5,6,7,0', 'What is 2 + 5?,4,5,6,7,3'];
  const quiz = ['subject,question,A,B,C,D,answer', ...rows.map((row) => `school,${row}`)].join('\n');
  const { shell } = await readersFolder({ 'quiz.csv': quiz });
  const { stderr } = await shell('aiglab run quiz.csv --runtime native --model model.gguf --max-output-tokens 1');
  const trimmed = (text) => text.replace(/ +$/gm, '').trim();
  expect(trimmed(stderr)).toContain(trimmed(blocksOf('docs/workloads.md', 'text')[0]));
});
