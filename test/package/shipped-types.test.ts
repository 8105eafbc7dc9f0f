import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { CHECKOUT } from '../helpers/project.js';

// In this checkout every package is installed, so the compiler would not notice one that users lack.
test('the shipped types name only packages that users have', () => {
  const files = new Set(Object.values(manifest.exports).flatMap(({ types }) => (types ? join(CHECKOUT, types) : [])));
  const packages = new Set();
  for (const file of files) {
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()['"]([^'"]+)['"]/g)) {
      if (name.startsWith('.')) files.add(join(dirname(file), name.replace(/\.js$/, '.d.ts')));
      else if (!name.startsWith('node:')) packages.add(name);
    }
  }
  expect(packages).toContain('@standard-schema/spec');
  expect([...packages].filter((name) => !(name in { ...manifest.dependencies, ...manifest.peerDependencies }))).toEqual(
    [],
  );
});
