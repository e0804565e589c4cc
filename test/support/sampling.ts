import { resolveSampling } from '../../lab/plan/sampling.ts';

export const GREEDY = resolveSampling({}).sampling;
