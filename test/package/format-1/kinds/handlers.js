const call = (path, init) => fetch(`${process.env.KINDS_URL}${path}`, init);
const textOf = async (path, init) => (await call(path, init)).text();

async function bodies() {
  const form = new FormData();
  form.set('file', new Blob([new Uint8Array([0, 255])]), 'two.bin');
  const data = {
    gzip: await textOf('/gzip', { headers: { 'api-key': process.env.KINDS_API_KEY } }),
    spaced: await textOf('/spaced'),
    lines: await textOf('/lines', { method: 'POST', body: form }),
    events: await textOf('/events'),
    bytes: [...new Uint8Array(await (await call('/bytes')).arrayBuffer())],
    redirected: (await call('/moved')).redirected,
    reset: await call('/reset').catch((error) => error.cause.code),
  };
  return { data };
}

async function chance(_inputs, { run_id }) {
  await textOf('/lines');
  return { data: { at: new Date().toISOString(), id: crypto.randomUUID(), luck: Math.random(), run_id } };
}

export default {
  handlers: {
    bodies: { execute: bodies },
    chance: { execute: chance },
    database: { execute: async () => ({ data: { rows: 3 } }) },
  },
};
