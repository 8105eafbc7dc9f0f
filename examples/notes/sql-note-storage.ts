import { type Note, NoteStorage } from './notes.js';

/** What PGlite and a thin wrapper around any PostgreSQL client have in common. */
export interface Database {
  query<Row>(sql: string, params?: unknown[]): Promise<{ rows: Row[] }>;
  close(): Promise<void>;
}

const CREATE_TABLE = `
  create table if not exists notes (
    position bigint generated always as identity,
    id text primary key,
    title text not null,
    body text not null
  )`;

const UPSERT = `
  insert into notes (id, title, body) values ($1, $2, $3)
  on conflict (id) do update set title = excluded.title, body = excluded.body
  returning id, title, body`;

/** Keeps notes in PostgreSQL. The database is opened in `init`, which a replay never runs. */
export function sqlNoteStorage(open: () => Promise<Database>) {
  let database: Database | undefined;

  async function rows(sql: string, params: unknown[] = []): Promise<Note[]> {
    if (!database) throw new Error('The database is not open. Call app.start() first.');
    return (await database.query<Note>(sql, params)).rows;
  }

  return NoteStorage.adapter(
    {
      get: async (id) => (await rows('select id, title, body from notes where id = $1', [id]))[0],
      list: () => rows('select id, title, body from notes order by position'),
      save: async ({ id, title, body }) => (await rows(UPSERT, [id, title, body]))[0] as Note,
      delete: async (id) => (await rows('delete from notes where id = $1 returning id', [id])).length > 0,
    },
    {
      async init() {
        database = await open();
        await database.query(CREATE_TABLE);
      },
      dispose: () => database?.close(),
    },
  );
}

/** PostgreSQL inside this process, empty at first. It is imported here so that a replay does not even load it. */
export async function openPglite(): Promise<Database> {
  const { PGlite } = await import('@electric-sql/pglite');
  return PGlite.create();
}
