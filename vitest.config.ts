import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts', 'examples/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Node loads the built package itself, as it does from a user's node_modules.
    server: { deps: { external: [/\/dist\//] } },
  },
});
