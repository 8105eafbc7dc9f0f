import { expect, test } from 'vitest';
import { createProject } from '../../helpers/project.js';
import { startServer } from '../../helpers/server.js';

const S = 'Zq8vK2mXw4Lp9RtY7bNc';

const WORKFLOW = `
id: sync
name: Sync
version: 1
steps:
  work: { description: Work, execution: auto, handler: work }
`;

/** Records a handler whose config is `${secret:…}` for each of `values`, and replays it without them. */
async function recordAndReplay(valuesFor, body) {
  const server = await startServer((request) => ({ url: request.url, body: request.body.toString() }));
  const values = valuesFor(server.url);
  const config = Object.fromEntries(Object.keys(values).map((name) => [name, `\${secret:${name}}`]));
  const project = createProject({
    'flow/workflow.yaml': WORKFLOW,
    'realm.yaml': JSON.stringify({
      version: 1,
      secrets: { sources: ['env'] },
      handlers: { work: { use: './work.js', config } },
    }),
    'work.js': `
      const plain = '${server.url}';
      const get = async (url, init) => (await fetch(url, init)).json();
      export default ({ config }) => ({ id: 'work', execute: async () => ({ data: { result: await (${body}) } }) });`,
  });
  const recorded = await project.run(['record', 'flow'], values);
  expect(recorded.code, recorded.output).toBe(0);
  await server.stop();
  for (const env of [{}, values]) {
    const replayed = await project.run(['replay'], env);
    expect(replayed.code, replayed.output).toBe(0);
  }
  return {
    values,
    written: recorded.output + Object.values(project.files('fixtures', 'recordings', '.realm-replay')).join(),
  };
}

test('settings that are given as secrets still steer a replay', async () => {
  const { written } = await recordAndReplay(
    () => ({ REGION: 'eu', TEAM: 'ops', PAGE_SIZE: '25', SHARD: 'a1' }),
    "get(plain + { eu: '/europe' }[config.REGION] + '/' + config.TEAM + '/' + config.SHARD + '?end=' + 2 * config.PAGE_SIZE)",
  );
  expect(written).toContain('/europe/ops/a1?end=50');
});

test.each(['', '/', '/api/v1'])(
  'a base URL ending in "%s" is not stored, and is matched from plain code too',
  async (path) => {
    const { written, values } = await recordAndReplay(
      (url) => ({ BASE_URL: url + path }),
      `Promise.all([get(config.BASE_URL.replace(/\\/$/, '') + '/orders'), get(plain + '${path.replace(/\/$/, '')}/plain')])`,
    );
    expect(written).not.toContain(values.BASE_URL);
  },
);

test('params and requests that only quote a stand-in are recorded', async () => {
  const server = await startServer(() => 'ok');
  const project = createProject({
    'flow/workflow.yaml': WORKFLOW,
    'realm.yaml': 'version: 1\nhandlers: { work: { use: ./work.js } }',
    'work.js': `export default () => ({ id: 'work', async execute(_, { run_params }) {
      await fetch('${server.url}', { method: 'POST', body: JSON.stringify(run_params) });
      return { data: {} };
    } });`,
  });
  const params = JSON.stringify({ diff: '+ key: __secret_api_key__' });
  const recorded = await project.run(['record', 'flow', '--params', params]);
  expect(recorded.code, recorded.output).toBe(0);
  expect(server.requests.map(({ body }) => String(body))).toEqual([params]);
});

test('secrets of every shape can be sent, echoed and returned', async () => {
  const { written } = await recordAndReplay(
    (url) => ({
      HOOK: `${url}/hooks/secret-path-in-plain-words?sig=${S}`,
      PASSWORD: 'p@ss "w/ord" é+1',
      API_KEY: 'k9x2z',
      ACCOUNT: '481516234248',
      DSN: 'postgres://app:hunter2x9@db.test/app',
    }),
    `Promise.all([
      config,
      get(config.HOOK, { method: 'POST', body: JSON.stringify({ ...config, account: Number(config.ACCOUNT) }) }),
      get(plain + '/' + config.API_KEY + '?' + new URLSearchParams({ p: config.PASSWORD })),
    ])`,
  );
  expect(written).not.toMatch(new RegExp(`${S}|plain-words|w/ord|w%2Ford|k9x2z|481516234248|hunter2x9`));
});

test('a secret that code cuts short or capitalises is neither shown nor accepted into the fixture', async () => {
  const handlerWith = (value) =>
    `export default { handlers: { work: { execute: async () => ({ data: ${value} }) } } };`;
  const project = createProject({
    'flow/workflow.yaml': `${WORKFLOW}extensions: ./work.js`,
    'flow/work.js': handlerWith('{}'),
  });
  const env = { OTHER_TOKEN: S };
  expect((await project.run(['record', 'flow'], env)).code).toBe(0);
  const committed = project.files('fixtures', 'recordings');
  const cut = '{ cut: process.env.OTHER_TOKEN.slice(0, -1), loud: process.env.OTHER_TOKEN.toUpperCase() }';
  project.write({ 'flow/work.js': handlerWith(cut) });

  for (const command of [
    ['replay', '--reporter', 'json'],
    ['replay', '--update'],
    ['record', 'flow'],
  ]) {
    const { code, output } = await project.run(command, env);
    expect(code, output).toBe(1);
    expect(output).toContain('19 characters of the secret OTHER_TOKEN');
    expect(output.toLowerCase()).not.toContain(S.slice(0, 12).toLowerCase());
  }
  expect(project.files('fixtures', 'recordings')).toEqual(committed);
});
