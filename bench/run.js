// Runs every suite in suites/, or those named on the command line. Each is an async generator of rows.
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';

process.setMaxListeners(0);
const all = readdirSync(new URL('suites', import.meta.url)).map((file) => basename(file, '.js'));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : all;

console.log('| Measure | Ratio | Goal | Figures |\n|---|---|---|---|');
for (const name of wanted) {
  const { default: suite } = await import(`./suites/${name}.js`);
  for await (const row of suite()) console.log(`| ${row.name} | ${row.ratio} | ${row.goal} | ${row.figures} |`);
}
