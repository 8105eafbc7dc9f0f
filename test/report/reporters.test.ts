import { basename, dirname } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { renderHtml } from '../../src/report/html/page.js';
import { parseReporters, printReport } from '../../src/report/reporters.js';
import { createProject } from '../helpers/project.js';
import { ACTIVE_TEXT, fixture, promptChange, replayOf, reportFullOf } from './samples.js';

afterEach(() => vi.unstubAllEnvs());

async function print(report, specs, env = {}) {
  for (const [name, value] of Object.entries({ GITHUB_ACTIONS: '', FORCE_COLOR: '0', ...env })) vi.stubEnv(name, value);
  const output = { stdout: '', stderr: '' };
  const spies = Object.keys(output).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text, done) => {
      output[stream] += text;
      done();
    }),
  );
  const error = await printReport(report, parseReporters(specs)).catch((cause) => cause);
  for (const spy of spies) spy.mockRestore();
  return { ...output, error };
}

test.each([
  [[], [{ name: 'terminal' }]],
  [['json', 'json'], [{ name: 'json' }]],
  [['html=a=b.html'], [{ name: 'terminal' }, { name: 'html', file: 'a=b.html' }]],
])('reads %j', (specs, choices) => expect(parseReporters(specs)).toEqual(choices));

test.each([
  [['markdwon'], "Did you mean 'markdown'?"],
  [['constructor'], 'Use one of: terminal, markdown, html, junit, json.'],
  [['html='], 'names no file'],
  [['json', 'junit'], 'would both write to standard output'],
  [['json=out', 'junit=./out'], 'would both write to ./out'],
])('refuses %j', (specs, message) => expect(() => parseReporters(specs)).toThrow(message));

test('writes files in new folders, without colour, and still prints the result', async () => {
  const project = createProject();
  const specs = [`terminal=${project.path('a/b.txt')}`, `junit=${project.path('c.xml')}`];
  const { stdout } = await print(replayOf(fixture('a')), specs, { FORCE_COLOR: '1' });
  expect(stdout).toContain('\u001b[32mPASS');
  expect(project.read('a/b.txt')).toBe('PASS a\n\n1/1 passed\n');
  expect(project.read('c.xml')).toContain('<testcase name="a"');
});

test('a file that cannot be written is named, after the result', async () => {
  const { stdout, error } = await print(replayOf(fixture('a')), [`html=${createProject().root}`]);
  expect(stdout).toContain('1/1 passed');
  expect(error).toMatchObject({ name: 'UserError', message: expect.stringContaining('cannot be written') });
});

test("on GitHub Actions, a failure marks its fixture's line, by its path in the repository", async () => {
  const failed = fixture('a, b: 5%', [promptChange('x', 'y', { line: 12 })], { file: 'fixtures/a.yaml', next: 'go' });
  const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: dirname(process.cwd()) };
  const { stdout } = await print(replayOf(failed, fixture('fine')), [], env);
  expect(stdout.match(/^::.*/gm)).toEqual([
    `::error file=${basename(process.cwd())}/fixtures/a.yaml,line=12,title=Fixture failed%3A a%2C b%3A 5%25` +
      '::Step decide, at prompt: The prompt changed.%0A  | [-x-]{+y+}%0ANext: go',
  ]);
  expect(stdout).toMatch(/1\/2 passed\n$/);
});

test('JSON parses back exactly, with the annotation kept apart from it', async () => {
  const report = reportFullOf(ACTIVE_TEXT);
  const { stdout, stderr } = await print(report, ['json'], { GITHUB_ACTIONS: 'true' });
  expect(JSON.parse(stdout)).toEqual(report);
  expect(stderr).toMatch(/^::error .*\n$/);
  expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e|##\[/u);
});

test('the HTML report names the other fixtures that have the same change', () => {
  const html = renderHtml(replayOf(...['a', 'b'].map((name) => fixture(name, [promptChange('x y', 'x z')]))));
  expect(html).toContain('The same change is in “b”.');
  expect(html).toContain('Shown in full under “a”');
});
