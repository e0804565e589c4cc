import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { defineExperiment } from './definitions/experiment.ts';
import { defineEngine, defineHost, defineModel } from './definitions/machine.ts';
import { defineRun, defineWorkloads } from './definitions/measure.ts';
import { defineResults } from './definitions/results.ts';
import { defineSharing } from './definitions/share.ts';
import { Parser } from './parser.ts';

/** Only names and flags are loaded here. Each command's code is imported when it runs, to keep start-up short. */
export function createProgram(): Command {
  const { version, description } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const program = new Parser('aiglab')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .addHelpText('after', '\nExample:\n  aiglab run quick --runtime ollama --model qwen2.5:7b-instruct')
    .configureOutput({ outputError: () => {} });
  for (const define of [
    defineRun,
    defineExperiment,
    defineSharing,
    defineResults,
    defineWorkloads,
    defineModel,
    defineEngine,
    defineHost,
  ])
    define(program);
  return program;
}
