// Bundles `aiglab verify` into one file, for strangers who have Node and will install nothing.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = new URL('../', import.meta.url);
const outfile = fileURLToPath(new URL('dist/aiglab-verify.mjs', root));
const { version } = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'));

const entry = `
import { Command } from 'commander';
import { asVerifyCommand, VERIFY_USAGE } from './cli/definitions/verify.ts';
import { reportError } from './cli/errors.ts';
import { watchOutput } from './cli/streams.ts';

watchOutput();
// It stands in for \`aiglab verify\` and for \`aiglab\` alike.
if (process.argv[2] === 'verify' && process.argv.length > 3) process.argv.splice(2, 1);
const program = new Command('aiglab-verify')
  .description(VERIFY_USAGE.description)
  .version(${JSON.stringify(version)})
  .option('--json', 'print one JSON document on stdout, and nothing else')
  .exitOverride()
  .configureOutput({ outputError: () => {} });
await asVerifyCommand(program).parseAsync().catch((error) => {
  process.exitCode = error.exitCode === 0 ? 0 : reportError(error);
});`;

await build({
  stdin: { contents: entry, resolveDir: fileURLToPath(new URL('lab/', root)) },
  outfile,
  absWorkingDir: fileURLToPath(root),
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  minify: true,
  legalComments: 'eof',
  // Bundled CommonJS packages still ask for Node's own modules with require.
  banner: {
    js: "#!/usr/bin/env node\nimport { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
