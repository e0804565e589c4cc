import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { defineBench } from './definitions/bench.ts';
import { defineExperiment } from './definitions/experiment.ts';
import { defineLoad } from './definitions/load.ts';
import { defineEngine, defineHost, defineModel } from './definitions/machine.ts';
import { defineRun, defineWorkloads } from './definitions/measure.ts';
import { defineQuality } from './definitions/quality.ts';
import { defineResults } from './definitions/results.ts';
import { defineSharing } from './definitions/share.ts';
import { defineSite } from './definitions/site.ts';

/** Only names and flags are loaded here. Each command's code is imported when it runs, to keep start-up short. */
export function createProgram(): Command {
  const { version, description } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const program = new Command('aiglab')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp({ minWidthToWrap: 20 })
    .addHelpText('after', '\nExample:\n  aiglab run quick --runtime ollama --model qwen2.5:7b-instruct')
    .configureOutput({ outputError: () => {} });
  for (const define of [
    defineBench,
    defineRun,
    defineLoad,
    defineExperiment,
    defineQuality,
    defineSharing,
    defineResults,
    defineSite,
    defineWorkloads,
    defineModel,
    defineEngine,
    defineHost,
  ])
    define(program);
  return program;
}
