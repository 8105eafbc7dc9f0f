import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../helpers/project.js';

const SOURCE = join(CHECKOUT, 'src');
const layers = [...readFileSync(join(CHECKOUT, 'docs/architecture.md'), 'utf8').matchAll(/^\| `(\w+)` \|/gm)].map(
  ([, name]) => name,
);
const layerOf = (file) => relative(SOURCE, file).split(sep)[0];

const imports = readdirSync(SOURCE, { recursive: true })
  .filter((name) => name.endsWith('.ts') && name !== 'index.ts')
  .flatMap((name) => {
    const file = join(SOURCE, name);
    const targets = [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+\.js)'/g)];
    return targets.map(([, target]) => ({ name, from: layerOf(file), to: layerOf(join(dirname(file), target)) }));
  });

test('every folder of the source is in the table of layers', () => {
  expect(
    readdirSync(SOURCE)
      .filter((name) => name !== 'index.ts')
      .sort(),
  ).toEqual(layers.toSorted());
});

test('imports point one way', () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ from, to }) => layers.indexOf(to) > layers.indexOf(from))).toEqual([]);
});

test.each(['cassette', 'app'])('%s knows nothing of workflows', (layer) => {
  expect(imports.filter(({ from, to }) => from === layer && !['support', 'cassette', layer].includes(to))).toEqual([]);
});
