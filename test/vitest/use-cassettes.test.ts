import { expect, test } from 'vitest';
import { startServer } from '../helpers/server.js';
import { createTestProject } from './run-vitest.js';

const RECORD = { REALM_REPLAY_MODE: 'record' };
const SECRET = 'Zq8vK2mXw4Lp9RtY7bNc';

/** Its replies count the calls to each path, so a reply from the wrong cassette shows. */
async function setUp(files) {
  const counts = new Map();
  const server = await startServer((request, response) => {
    if (request.url === '/events')
      return response.setHeader('content-type', 'text/event-stream').end('data: 1\n\ndata: 2\n\n');
    if (request.url === '/login') return { access_token: SECRET };
    counts.set(request.url, (counts.get(request.url) ?? 0) + 1);
    return { path: request.url, count: counts.get(request.url) };
  });
  const header = `
    import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
    import { useCassettes } from 'realm-replay/vitest';
    const base = '${server.url}';
    const get = async (path, init) => (await fetch(base + path, init)).json();
  `;
  const project = createTestProject(
    Object.fromEntries(Object.entries(files).map(([name, body]) => [name, header + body])),
  );
  const cassettes = () =>
    Object.keys(project.files('__cassettes__')).map((path) => path.replace(/^.*\/|\.[\da-f]{8}|\.json/g, ''));
  return { server, project, cassettes };
}

async function passes(run) {
  const result = await run;
  expect(result.code, result.output).toBe(0);
  return result;
}

test('concurrent tests, retries, each, hooks and fake timers replay in both pools', async () => {
  const { server, project, cassettes } = await setUp({
    'a.test.js': `
      useCassettes();
      describe('concurrent', () => {
        test.concurrent.for([1, 2, 3, 4, 5, 6, 7])('same title', async (n, { expect }) => {
          const { count } = await get('/shared');
          await new Promise((resolve) => setTimeout(resolve, 30 - 4 * n));
          expect((await get('/own/' + n + '/' + count)).count).toBe(1);
        });
      });
      let tries = 0;
      test('retried', { retry: 1 }, async () => {
        await get('/retried');
        expect(++tries).toBe(2);
      });
      test.each(['X', 'x', '../up'])('%s', async (name) => expect((await get('/?' + name)).path).toBe('/?' + name));
      test('fake timers', async () => {
        vi.useFakeTimers();
        expect((await get('/timers')).count).toBe(1);
        expect(await (await fetch(base + '/events')).text()).toBe('data: 1\\n\\ndata: 2\\n\\n');
      });
      test('still fake timers', async () => {
        expect((await get('/timers')).count).toBe(2);
        vi.useRealTimers();
      });
      test('no calls', () => {});
      test('skips itself', ({ skip }) => skip());
      test.fails('known bug', async () => expect((await get('/bug')).count).toBe(0));
      describe('hooks', () => {
        let token;
        beforeAll(async () => {
          token = (await get('/login')).access_token;
          return () => get('/logout');
        });
        beforeEach(() => get('/before'));
        afterEach(() => get('/after'));
        afterAll(() => get('/done'));
        test('one', () => get('/one', { headers: { authorization: 'Bearer ' + token } }));
        test('two', () => get('/two/' + token));
      });
    `,
  });
  await passes(project.vitest(RECORD));
  const repeats = [2, 3, 4, 5, 6, 7].map((n) => `concurrent-same-title~${n}`);
  expect(cassettes().sort()).toEqual(
    ['concurrent-same-title', ...repeats, 'fake-timers', 'still-fake-timers', 'hooks-hooks', 'hooks-one', 'hooks-two']
      .concat('known-bug', 'retried', 'up', 'x', 'x')
      .sort(),
  );
  expect(JSON.stringify(project.files('__cassettes__'))).not.toContain(SECRET);
  const seen = server.requests.length;
  await passes(project.vitest({}, '--pool=forks'));
  await passes(project.vitest({}, '--pool=threads', '--sequence.hooks=parallel', '-t', 'concurrent|two|retried'));
  expect(server.requests).toHaveLength(seen);
});

test('a change fails with a diff and the real cause first, even when the code catches the error', async () => {
  const { server, project } = await setUp({
    'a.test.js': `
      useCassettes();
      const post = (word) => get('/ask', { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ word }) });
      test('caught', async () => { await post('cat').catch(() => {}); });
      test('dropped', async () => { await get('/first'); await get('/second'); });
      test('throws', async () => { await get('/kept'); });
    `,
  });
  await passes(project.vitest(RECORD));
  const recorded = project.files('__cassettes__');
  const seen = server.requests.length;
  project.edit('a.test.js', "'cat'", "'dog'");
  project.edit('a.test.js', "await get('/second');", '');
  project.edit(
    'a.test.js',
    "await get('/kept'); });",
    "await get('/new'); throw new Error('halfway'); });\ntest('unrecorded', () => get('/x'));",
  );
  const { code, output } = await project.vitest({});
  expect(code).toBe(1);
  expect(output).toMatch(/- Expected\n\+ Received[\s\S]*\n-.*"cat"[\s\S]*\n\+.*"dog"/);
  expect(output).toContain('/second');
  expect(output).toMatch(/unrecorded\.json: There is no such cassette.*\n.*REALM_REPLAY_MODE=record/);
  expect(output).toContain('4 failed');
  expect(output).not.toMatch(/^TypeError/m);
  expect(server.requests).toHaveLength(seen);

  expect((await project.vitest(RECORD, '-t', 'throws')).output).toContain('halfway');
  expect(project.files('__cassettes__')).toEqual(recorded);
});

test('code that hangs or retries after a miss fails with the real cause, and not by a time-out', async () => {
  const { project } = await setUp({
    'a.test.js': `
      useCassettes();
      const stubborn = () => get('/' + process.env.WORD).catch(() => new Promise(() => {}));
      afterEach(({ task }) => process.stdout.write('cleaned up ' + task.name + '\\n'));
      test('hangs', { retry: 1, timeout: 600_000 }, stubborn);
      describe('suite', () => {
        beforeAll(stubborn, 600_000);
        test('inside', () => {});
      });
      test('next', () => get('/next'));
    `,
  });
  await passes(project.vitest({ ...RECORD, WORD: 'cat' }));
  const { output } = await project.vitest({ WORD: 'dog' });
  expect(output).toContain('/dog was never recorded');
  expect(output).toContain('cleaned up hangs');
  expect(output).toContain('1 failed | 1 passed | 1 skipped');
  expect(output).not.toMatch(/timed out|Error: undefined/);
});

test("a deleted test's cassette is listed as obsolete, and a skipped or filtered one's is not", async () => {
  const { project } = await setUp({
    'a.test.js': `
      describe('suite', () => {
        useCassettes();
        test('kept', () => get('/kept'));
        test('skipped', () => get('/skipped'));
        test('deleted', () => get('/deleted'));
      });
    `,
  });
  await passes(project.vitest(RECORD));
  project.edit('a.test.js', /test\('deleted'.*/, '');
  project.edit('a.test.js', "test('skipped'", "test.skip('skipped'");
  project.write({ '__cassettes__/gone.test.js/old.json': '{}' });
  expect((await passes(project.vitest({}))).stderr).toMatch(
    /^Obsolete cassettes.*\n {2}__cassettes__\/a.test.js\/suite-deleted.\w+.json\n {2}__cassettes__\/gone.test.js\n$/,
  );
  expect((await passes(project.vitest({}, '-t', 'kept'))).output).not.toContain('Obsolete');
});

test("inner options add to outer ones, and the user's own MSW server answers its own URLs", async () => {
  const msw = (start) => `
    import { http, HttpResponse } from 'msw';
    import { setupServer } from 'msw/node';
    const server = setupServer(http.get(base + '/mocked', () => HttpResponse.json('mock')));
    const listen = () => server.listen({ onUnhandledRequest: 'bypass' });
    ${start}
    describe('inner', () => {
      useCassettes({ volatile: [{ pattern: 'pid\\\\d+' }] });
      test.each([1, 2])('both %i', async (n) => {
        expect(await get('/mocked')).toBe('mock');
        expect((await get('/real?pid' + process.pid + '&ann')).path).toMatch(/^.real/);
      });
    });
  `;
  const outer = "useCassettes({ redact: [{ pattern: 'ann$' }] });";
  const { server, project } = await setUp({
    'all.test.js': msw(`${outer} beforeAll(listen); afterAll(() => server.close());`),
    'each.test.js': msw(`${outer} beforeEach(listen); afterEach(() => server.close());`),
    'top.test.js': msw(`listen(); ${outer}`),
  });
  await passes(project.vitest(RECORD));
  const urls = Object.values(project.files('__cassettes__')).flatMap((text) =>
    JSON.parse(text).calls.map((call) => call.request.url),
  );
  expect(urls).toEqual(Array(6).fill(expect.stringMatching(/real\?pid\d+&__redacted/)));
  await passes(project.vitest({}));
  expect(server.requests).toHaveLength(6);
});

test('a wrong option or place is refused with the fix', async () => {
  const { project } = await setUp({
    'mode.test.js': "useCassettes({ mode: 'recrod' }); test('a', () => {});",
    'place.test.js': "test('a', () => useCassettes());",
  });
  const { output } = await project.vitest({});
  expect(output).toContain("Unknown mode 'recrod'");
  expect(output).toContain('useCassettes was called inside a test');
});

test('withCassette works under node:test, with concurrent tests and mocked timers', async () => {
  const server = await startServer((request) => request.url);
  const project = createTestProject({
    'a.test.js': `
      import assert from 'node:assert';
      import { describe, test } from 'node:test';
      import { withCassette } from 'realm-replay/cassette';
      const check = (name, path = name) => withCassette('cassettes/' + name + '.json', async () => {
        assert.equal(await (await fetch('${server.url}/' + path)).json(), '/' + path);
      });
      describe('together', { concurrency: true }, () => {
        for (const name of ['a', 'b']) test(name, () => check(name));
      });
      test('timers', (t) => {
        t.mock.timers.enable({ apis: ['setTimeout', 'Date'] });
        return check('timers', process.env.WORD);
      });
    `,
  });
  await passes(project.node(['--test'], { ...RECORD, WORD: 'cat' }));
  await server.stop();
  await passes(project.node(['--test'], { WORD: 'cat' }));
  expect(await project.node(['--test'], { WORD: 'dog' })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('dog'),
  });
});
