import type { Verified } from '../../verify/answers.ts';
import type { Described } from '../result.ts';
import { describeExperiment } from './experiment.ts';
import { describeExtract } from './extract.ts';
import { describeImport } from './import.ts';
import { describeLoad } from './load.ts';
import { describeQuality } from './quality.ts';

/** What the site shows of each kind of result. A kind that is missing here is listed as left out. */
export function describe(opened: Verified): Described | undefined {
  const { extract, imported, experiment, quality, load } = opened;
  if (extract) return describeExtract(opened, extract);
  if (imported) return describeImport(opened, imported);
  if (quality) return describeQuality(quality);
  if (load) return describeLoad(load);
  return experiment && describeExperiment(experiment);
}
