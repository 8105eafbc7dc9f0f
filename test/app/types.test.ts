import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, finished } from '../helpers/project.js';

// A wrong use is marked `@ts-expect-error`, so the compiler also fails when one of them starts to compile.
test("the type tests and the example compile against the built package's types", async () => {
  const tsc = join(CHECKOUT, 'node_modules/typescript/bin/tsc');
  const { code, output } = await finished(spawn(process.execPath, [tsc, '-p', join(CHECKOUT, 'test/app/types')]));
  expect(output).toBe('');
  expect(code).toBe(0);
});
