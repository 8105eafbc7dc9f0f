// One whole process: node contender.js <tool> <record|replay> <folder> <url> <shape as JSON>
import { loadTool } from './tools.js';
import { makeCalls } from './work.js';

const [tool, mode, folder, url, shapeText] = process.argv.slice(2);
const shape = JSON.parse(shapeText);

const underCassette = await loadTool(tool, { mode, folder, shape });
for (let index = 0; index < (shape.cassettes ?? 1); index += 1) {
  await underCassette(`calls-${index}`, () => makeCalls(url, shape, index * shape.calls));
}
