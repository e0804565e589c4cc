import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const globalSetup = 'test/support/build-engine.ts';

const common = {
  setupFiles: ['test/support/setup.ts'],
  // Loading the lab anew for each file takes a third of the time. So no test may mock a module.
  isolate: false,
  // These are megabytes of plain JavaScript, which Node loads as it is.
  server: { deps: { external: [/\/generated\/.*\.validate\.js$/] } },
};

export default defineConfig({
  test: {
    // A worker spends over a third of its time waiting for a timer or the disk, so two cores take four.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    globalSetup: 'test/support/temporary-root.ts',
    projects: [
      {
        test: {
          ...common,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{conformance,real,bench,by-hand}/**'],
          globalSetup,
          testTimeout: 60_000,
          hookTimeout: 240_000,
        },
      },
      { test: { ...common, name: 'conformance', include: ['test/conformance/**/*.test.ts'], testTimeout: 60_000 } },
      {
        test: {
          ...common,
          name: 'real',
          include: ['test/real/**/*.test.ts'],
          globalSetup,
          // A real server's checks see any other work on the machine as contention.
          fileParallelism: false,
          maxConcurrency: 2,
          testTimeout: 600_000,
          hookTimeout: 900_000,
        },
      },
      {
        test: {
          ...common,
          name: 'servers',
          include: ['test/by-hand/*.test.ts'],
          fileParallelism: false,
          testTimeout: 900_000,
        },
      },
    ],
  },
});
