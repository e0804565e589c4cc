import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';

/** The installed package or the checkout: this file is two folders down, in `lab/` and in `dist/` alike. */
export const PACKAGE_ROOT: string = resolve(fileURLToPath(new URL('../..', import.meta.url)));

/** In a bundle, such as the one-file verifier, `PACKAGE_ROOT` is somebody else's folder, and nothing in it may be run. */
export const IS_BUNDLED: boolean = !/\/files\/locations\.[jt]s$/.test(import.meta.url);

/** A path in the user's cache folder. Nothing is created. */
export function cachePath(...segments: string[]): string {
  const override = process.env.AIGLAB_CACHE;
  return join(override ? resolve(override) : envPaths('aiglab', { suffix: '' }).cache, ...segments);
}
