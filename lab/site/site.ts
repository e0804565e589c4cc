import { basename, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { EXIT, type ExitCode, LabError } from '../base/errors.ts';
import type { Observed } from '../base/progress.ts';
import type { Duplicate } from '../report/compare/collection.ts';
import type { Auditor } from '../review/audit-rule.ts';
import { readPolicy } from '../review/policy.ts';
import { readSigners } from '../seal/signers.ts';
import { catalogueOf, DEFAULT_TITLE } from './catalogue.ts';
import { openOutput } from './output.ts';
import { filesOf } from './pages/files.ts';
import { accept } from './read/accept.ts';
import { readResults } from './read/read.ts';
import type { LeftOut, Result } from './result.ts';

export interface SiteOptions extends Observed {
  /** The folder to write. An earlier site in it is replaced, and other files stay. */
  out: string;
  /** A policy file. What it refuses is left out, and listed. */
  policy?: string;
  /** An allowed-signers file, or a list of public keys. What none of them signed is left out, and listed. */
  signers?: string;
  /** The same kind of file, which only gives names to the keys that signed results. */
  keys?: string;
  /** Audits the results that publish their tokens, if their weights are in the cache. One that fails is left out. */
  audit?: boolean;
  title?: string;
  /** A folder that holds no result yet is no error. */
  allowEmpty?: boolean;
}

export interface SiteResult {
  /** No input failed verification, was refused or was unreadable. */
  ok: boolean;
  out: string;
  /** How many are on the site, imports among them. An experiment counts as its runs. */
  results: number;
  imports: number;
  /** How many are in a ranking. */
  ranked: number;
  rankings: number;
  models: number;
  machines: number;
  duplicates: Duplicate[];
  rejected: LeftOut[];
  /** Of the runs on the site. Null if no audit was asked for. An inconsistent one is among `rejected`. */
  audits: {
    consistent: number;
    inconclusive: { path: string; reasons: { code: string; message: string }[] }[];
    without_tokens: number;
  } | null;
}

/** Writing is synchronous, so Ctrl-C is heard after so many files. */
const FILES_BETWEEN_PAUSES = 200;

export function exitCodeOfSite({ rejected }: Pick<SiteResult, 'rejected'>): ExitCode {
  const has = (...reasons: LeftOut['reason'][]): boolean => rejected.some(({ reason }) => reasons.includes(reason));
  return has('failed_verification', 'refused_by_policy') ? EXIT.no : has('unreadable') ? EXIT.usage : EXIT.done;
}

/** Where the files lie on the keeper's machine stays private: each path that was given is cut to its last name. */
function pathShortener(given: readonly string[]): (text: string) => string {
  const long = given.map((path) => path.replace(/(?<=.)[/\\]+$/, '')).filter((path) => /.[/\\]/.test(path));
  long.sort((a, b) => b.length - a.length);
  return (text) => long.reduce((own, path) => own.replaceAll(path, () => basename(resolve(path))), text);
}

/** A mistyped path, or runs/ in place of extracts/, must not replace a site with an empty one. */
function requireSomethingToShow(read: readonly (Result | LeftOut)[], allowEmpty = false): void {
  const withReason = (wanted: LeftOut['reason']): LeftOut[] =>
    read.flatMap((own) => ('reason' in own && own.reason === wanted ? own : []));
  const [unreadable, runs] = [withReason('unreadable'), allowEmpty ? [] : withReason('private')];
  if (read.length === 0 || unreadable.length + runs.length < read.length) return;
  const messages = [
    ...unreadable.map(({ message }) => message),
    ...runs.slice(0, 1).map(({ path }) => `${path} is a private run. Name the extracts/ folder beside its runs/.`),
  ];
  const remedy = allowEmpty ? '' : ' For a site that has no results yet, give --allow-empty.';
  throw new LabError(
    'unreadable_input',
    messages.join('\n'),
    `Nothing is left to show, so no site was written.${remedy}`,
  );
}

function auditsOf(results: readonly Result[]): NonNullable<SiteResult['audits']> {
  const runs = results.filter(({ kind }) => kind === 'extract');
  return {
    consistent: runs.filter(({ verification }) => verification.audit?.verdict === 'consistent').length,
    inconclusive: runs.flatMap(({ path, verification: { audit } }) =>
      audit?.verdict === 'inconclusive' ? { path, reasons: audit.reasons } : [],
    ),
    without_tokens: runs.filter(({ hasTokens }) => !hasTokens).length,
  };
}

/** Verifies results, and writes them as a site that needs no server and no network. */
export async function buildSite(
  paths: readonly string[],
  options: SiteOptions & { auditor?: Auditor },
): Promise<SiteResult> {
  const { out, signers, keys = signers, title = DEFAULT_TITLE, allowEmpty, signal, onProgress } = options;
  if (typeof out !== 'string' || out === '')
    throw new LabError('bad_usage', 'No folder is given for the site.', 'Name one with out.');
  const policy = options.policy === undefined ? undefined : await readPolicy(options.policy);
  const keyNames =
    keys === undefined ? new Map<string, string>() : (await readSigners(keys, { mayBeEmpty: keys !== signers })).names;
  const given = [...paths, ...[options.policy, signers, keys].filter((path) => path !== undefined)];
  const output = openOutput(out, given);
  try {
    const audit = options.audit || policy?.require_audit !== undefined;
    const read = await readResults(paths, {
      policy: options.policy,
      signers,
      audit,
      auditor: options.auditor,
      allowEmpty,
      signal,
      onProgress,
      ...output,
    });
    const { results, leftOut: rejected, duplicates } = accept(read, policy?.allow_copies === false);
    requireSomethingToShow(read, allowEmpty);
    const catalogue = catalogueOf(results, {
      title,
      policy,
      keyNames,
      leftOut: rejected,
      shorten: pathShortener(given),
    });
    if (results.length >= FILES_BETWEEN_PAUSES) onProgress?.({ step: 'Writing pages' });
    let written = 0;
    for (const [name, text] of filesOf(catalogue)) {
      output.write(name, text);
      if (++written % FILES_BETWEEN_PAUSES === 0) await setImmediate();
      signal?.throwIfAborted();
    }
    output.publish(new Set(results.map(({ download }) => download.name)));
    const { rankings, models, machines, entries } = catalogue;
    return {
      ok: exitCodeOfSite({ rejected }) === EXIT.done,
      out,
      results: results.filter(({ kind }) => kind !== 'experiment').length,
      imports: results.filter(({ kind }) => kind === 'import').length,
      ranked: new Set(entries.filter(({ setup }) => setup).map(({ result }) => result)).size,
      ...{ rankings: rankings.length, models: models.length, machines: machines.length, duplicates, rejected },
      audits: audit ? auditsOf(results) : null,
    };
  } finally {
    output.close();
  }
}
