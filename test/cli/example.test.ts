import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { BIN, CHECKOUT, finished } from '../helpers/project.js';
import { passes } from '../helpers/shop.js';

const node = (...args) => finished(spawn(process.execPath, args, { cwd: CHECKOUT, env: { PATH: process.env.PATH } }));

test('the committed example replays, and reaches every step and gate choice', async () => {
  const report = JSON.parse(passes(await node(BIN, 'replay', '--coverage', '--reporter', 'json')).stdout);

  expect(report.coverage).toEqual([{ workflow: 'refund', steps: 5, missedSteps: [], missedChoices: [] }]);
});

test('the demo records, replays and shows the changed word', async () => {
  expect(passes(await node('scripts/demo.js')).stdout).toMatch(
    /RECORDED default.*1\/1 passed.*\[-short-\]\{\+detailed\+\}/s,
  );
});
