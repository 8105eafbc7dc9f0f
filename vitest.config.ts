import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts', 'examples/**/*.test.ts'],
    // Most tests wait on a child process, so every core can take a worker.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Node loads the built package itself, as it does from a user's node_modules.
    server: { deps: { external: [/\/dist\//] } },
  },
});
