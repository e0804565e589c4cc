import { defineConfig } from 'vitest/config';

const setupFiles = ['test/support/setup.ts'];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{conformance,real,bench}/**'],
          setupFiles,
          testTimeout: 60_000,
          hookTimeout: 240_000,
        },
      },
      { test: { name: 'conformance', include: ['test/conformance/**/*.test.ts'], setupFiles, testTimeout: 60_000 } },
      {
        test: {
          name: 'real',
          include: ['test/real/**/*.test.ts'],
          setupFiles,
          fileParallelism: false,
          testTimeout: 600_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
