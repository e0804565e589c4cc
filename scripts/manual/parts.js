import { commands } from './commands.js';
import { benchSample, qualitySample, runSample } from './samples.js';
import { exitCodes, failures, findings, metrics, settings } from './tables.js';

const PARTS = { commands, settings, exitCodes, metrics, findings, failures, runSample, benchSample, qualitySample };

/** The page, with each of its generated parts written anew. */
export function withGeneratedParts(page) {
  return page.replace(/(<!-- generated: (\w+) -->).*?(<!-- end -->)/gs, (_, start, name, end) => {
    if (!Object.hasOwn(PARTS, name)) throw new Error(`scripts/manual/parts.js has no part named ${name}.`);
    return [start, PARTS[name](), end].join('\n\n');
  });
}
