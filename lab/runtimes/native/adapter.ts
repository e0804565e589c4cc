import type { Adapter } from '../adapter.ts';
import { keysOf, refuseSettings } from '../settings.ts';
import { DRAFT_SETTINGS, ENGINE_SETTINGS } from './settings.ts';
import { tuningOf } from './tuning.ts';

const DRAFTER_KEYS = keysOf(DRAFT_SETTINGS).filter((key) => key !== 'spec');

export const native: Adapter = {
  settings: ENGINE_SETTINGS,
  canSkipCache: true,
  namesModelByRepository: true,
  weights: 'gguf',
  async isInstalled() {
    const { findCompiler, findMake } = await import('./engine/toolchain.ts');
    return process.platform !== 'win32' && (await Promise.all([findCompiler(), findMake()])).every(Boolean);
  },
  checkSettings(settings) {
    if (settings.spec === 1) refuseSettings(settings, DRAFTER_KEYS, 'beside --spec 1', 'Leave one of them out.');
  },
  // A cell with `spec: 1` is the undrafted baseline of the cells whose other settings it shares.
  withoutIdleSettings(settings) {
    const isIdle = (key: string): boolean => settings.spec === 1 && DRAFTER_KEYS.some((name) => name === key);
    return Object.fromEntries(Object.entries(settings).filter(([key]) => !isIdle(key)));
  },
  metrics: async ({ spec }) => (await import('./metrics.ts')).possibleMetrics(spec),
  tuningOf,
  open: async (options) => (await import('./runtime.ts')).openNative(options),
};
