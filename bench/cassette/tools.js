import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const PEERS = ['SnapshotAgent', 'Polly', 'nock.back'];

/** Loads a tool, and gives a function that runs `work` under the cassette called `name`. */
export function loadTool(tool, setting) {
  return toolsFor(setting)[tool]();
}

const toolsFor = ({ mode, folder, shape, isRecording = mode === 'record' }) => ({
  async 'realm-replay'() {
    const { withCassette } = await import('../../dist/cassette.js');
    return (name, work) => withCassette(join(folder, `${name}.json`), work, { mode });
  },

  // The least that any tool could do: read a file, and look each body up in a map.
  async floor() {
    const realFetch = fetch;
    return async (name, work) => {
      const file = join(folder, `${name}.json`);
      const replies = new Map(isRecording ? [] : JSON.parse(readFileSync(file, 'utf8')));
      globalThis.fetch = async (input, init) => {
        if (isRecording) replies.set(init.body, await (await realFetch(input, init)).text());
        return new Response(replies.get(init.body));
      };
      await work();
      if (isRecording) writeFileSync(file, JSON.stringify([...replies]));
    };
  },

  async SnapshotAgent() {
    const { SnapshotAgent, setGlobalDispatcher } = await import('undici');
    return async (name, work) => {
      const snapshotPath = join(folder, `${name}.json`);
      const agent = new SnapshotAgent({ mode: isRecording ? 'record' : 'playback', snapshotPath });
      setGlobalDispatcher(agent);
      await work();
      // Closing saves the file, which a replay has no need to do.
      if (isRecording) await agent.close();
    };
  },

  async Polly() {
    const { createRequire } = await import('node:module');
    const require = createRequire(import.meta.url);
    const { Polly } = require('@pollyjs/core');
    const adapter = require(shape.client === 'node:http' ? '@pollyjs/adapter-node-http' : '@pollyjs/adapter-fetch');
    const persister = require('@pollyjs/persister-fs');
    return async (name, work) => {
      const polly = new Polly(name, {
        mode,
        adapters: [adapter],
        persister,
        persisterOptions: { fs: { recordingsDir: folder } },
        recordIfMissing: false,
        logLevel: 'silent',
      });
      await work();
      await polly.stop();
    };
  },

  async 'nock.back'() {
    const { back } = (await import('nock')).default;
    back.fixtures = folder;
    back.setMode(isRecording ? 'record' : 'lockdown');
    return async (name, work) => {
      const { nockDone } = await back(`${name}.json`);
      await work();
      nockDone();
    };
  },
});
