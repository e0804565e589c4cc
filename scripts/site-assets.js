// Bundles the script and the style sheet of `aiglab site` into a module, so that building a site needs no bundler.
import { mkdir, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const site = new URL('../lab/site/', import.meta.url);

async function bundled(file) {
  const entryPoints = [fileURLToPath(new URL(`browser/${file}`, site))];
  // A browser loads no ES module from file://.
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'iife', minify: true, write: false });
  return JSON.stringify(outputFiles[0].text);
}

await mkdir(new URL('generated/', site), { recursive: true });
await writeFile(
  new URL('generated/assets.ts', site),
  `// Generated from lab/site/browser/ by \`npm run generate\`.
export const SCRIPT: string = ${await bundled('main.ts')};
export const STYLE: string = ${await bundled('style.css')};
`,
);
