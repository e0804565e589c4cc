// The reference's tables of settings, codes and metrics.
import { readFileSync } from 'node:fs';
import { RULES } from '../../dist/analysis/findings/findings.js';
import { LOAD_RULES } from '../../dist/analysis/load/findings.js';
import { METRICS } from '../../dist/analysis/metrics.js';
import { EXIT, EXIT_BY_CODE } from '../../dist/base/errors.js';
import { createProgram } from '../../dist/cli/program.js';
import { FAILURE_LABELS } from '../../dist/record/failures.js';
import { flagOf } from '../../dist/runtimes/settings.js';
import { code, codes, helpText, table } from './markdown.js';

const EXIT_MEANINGS = {
  done: 'Done. Wrong answers and a noisy host are results, not errors',
  no: 'The answer is no: a verification, a request, an identity check, an audit or a gate failed. The files are still written',
  usage: 'Bad usage, or input that cannot be read',
  environment: 'The environment failed (no server, no compiler, no network, a full disk), so it is worth retrying',
  undecided: 'A gate, a bisection or an audit could not tell',
  interrupted: 'Interrupted',
};

export function exitCodes() {
  const rows = Object.entries(EXIT).map(([name, exit]) => {
    if (!EXIT_MEANINGS[name]) throw new Error(`Say in scripts/manual/tables.js what exit code ${exit} means.`);
    return [exit, EXIT_MEANINGS[name], codes(Object.keys(EXIT_BY_CODE).filter((own) => EXIT_BY_CODE[own] === exit))];
  });
  return table(['Exit', 'Meaning', 'Error codes'], rows);
}

/** Only those that are no flag of `run`, since the others stand under that command. */
export function settings() {
  const { properties } = JSON.parse(readFileSync(new URL('../../schemas/settings.schema.json', import.meta.url)));
  const { options } = createProgram().commands.find((command) => command.name() === 'run');
  const rows = Object.entries(properties)
    .filter(([key, { description }]) => description && !options.some(({ long }) => long === flagOf(key)))
    .map(([key, { description }]) => [code(key), helpText(description)]);
  return table(['Setting', 'Meaning'], rows);
}

export function metrics() {
  return table(
    ['Id', 'Shown as', 'Unit', 'Better is', 'Short name'],
    Object.values(METRICS).map(({ id, label, unit, direction, alias }) => [
      code(id),
      label,
      unit,
      direction,
      alias && code(alias),
    ]),
  );
}

export function findings() {
  const all = Object.entries({ ...LOAD_RULES, ...RULES }).sort(([one], [other]) => (one < other ? -1 : 1));
  const remarks = all.filter(([, { caution }]) => caution).map(([name, { caution }]) => [caution, code(name)]);
  const others = all.filter(([, { caution }]) => !caution).map(([name]) => name);
  return `${table(['Remark', 'Code'], remarks)}\n\nA comparison shows these in another way, or has no need to: ${codes(others)}.`;
}

export function failures() {
  return table(
    ['Category', 'Shown as'],
    Object.entries(FAILURE_LABELS).map(([category, label]) => [code(category), label]),
  );
}
