import type { RunOptions } from '../measure/options.ts';
import validateSettings from '../record/generated/settings.validate.js';
import { pluginFault, pluginId } from '../record/plugins.ts';

function requireDistinct(names: string[]): void {
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice !== undefined) throw pluginFault(twice, 'is given twice');
}

/** Passes on only the documented options. With an internal one, a caller's code could pose as a built-in runtime. */
export function checkedOptions({
  out,
  resume,
  signal,
  onProgress,
  onPreview,
  runtimes = [],
  checkers = [],
}: RunOptions): RunOptions {
  for (const { name, version, open } of runtimes) {
    if (typeof name !== 'string' || !validateSettings({ runtime: pluginId(name) }))
      throw pluginFault(JSON.stringify(name), 'needs a name of up to 32 lower-case letters, digits and hyphens');
    if (typeof version !== 'string' || typeof open !== 'function')
      throw pluginFault(name, 'needs a version and open()');
  }
  for (const { name, version, check } of checkers) {
    if (typeof version !== 'string' || typeof check !== 'function')
      throw pluginFault(name, 'needs a version and check()');
  }
  requireDistinct(runtimes.map(({ name }) => name));
  requireDistinct(checkers.map(({ name, version }) => `${name}@${version}`));
  return { out, resume, signal, onProgress, onPreview, runtimes, checkers };
}
