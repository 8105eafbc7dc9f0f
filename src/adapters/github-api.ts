import type { ServiceResponse } from '../engine/extensions.js';
import type { WorkflowError } from '../engine/workflow-error.js';
import type { JsonObject } from '../support/values.js';
import { adapterError } from './adapter-error.js';
import { type JsonReply, requestJson } from './request-json.js';

const NOT_FOUND = 'Resource not found. Check the repo and the number, and that the token can read the repository.';

export interface Reply<Data> extends ServiceResponse {
  data: Data;
}

/** The part of GitHub's REST API that lies under one repository, for one call of the adapter. */
export class RepositoryApi {
  readonly #baseUrl: string;
  readonly #repo: string;
  readonly #root: string;
  readonly #init: RequestInit;

  constructor(baseUrl: string, repo: string, init: RequestInit) {
    this.#baseUrl = baseUrl;
    this.#repo = repo;
    this.#root = `${baseUrl}/repos/${repo}`;
    this.#init = init;
  }

  /** The same API, for another repository. */
  of(repo: string): RepositoryApi {
    return new RepositoryApi(this.#baseUrl, repo, this.#init);
  }

  /** Runs a GraphQL query that takes `$owner` and `$name`. Resolves to nothing if the server has no GraphQL. */
  async query<Data>(query: string, variables: JsonObject): Promise<Data | undefined> {
    const [owner, name] = this.#repo.split('/').map(decodeURIComponent);
    const body = JSON.stringify({ query, variables: { owner, name, ...variables } });
    // GitHub Enterprise Server has REST at /api/v3 and GraphQL at /api/graphql.
    const url = `${this.#baseUrl.replace(/\/v3$/, '')}/graphql`;
    const reply = await requestJson(url, { ...this.#init, method: 'POST', body }).catch((error: WorkflowError) => {
      if (error.details?.status !== 404) throw error;
    });
    if (!reply) return undefined;
    const { data, errors } = reply.data as { data?: Data; errors?: { message: string }[] };
    if (data && !errors?.length) return data;
    const reason = errors?.map(({ message }) => message).join(' ') || 'the reply has no data';
    throw adapterError('ENGINE_ADAPTER_FAILED', `GitHubAdapter: the GraphQL query failed: ${reason}`);
  }

  async get<Data>(path: string, notFound = NOT_FOUND): Promise<Reply<Data>> {
    const { status, data } = await requestJson(`${this.#root}/${path}`, this.#init, notFound);
    return { status, data: data as Data };
  }

  /** Every page of a list. */
  async list<Item>(path: string): Promise<Reply<Item[]>> {
    const pages = new Map<string, Item[]>();
    let url: string | undefined = `${this.#root}/${path}`;
    let status = 200;
    while (url !== undefined && !pages.has(url)) {
      const reply: JsonReply = await requestJson(url, this.#init, NOT_FOUND);
      if (!Array.isArray(reply.data)) {
        throw adapterError('ENGINE_ADAPTER_FAILED', `GitHubAdapter: the reply to ${path} is not a list`);
      }
      pages.set(url, reply.data);
      status = reply.status;
      url = nextPage(reply.response.headers.get('link'), url);
    }
    return { status, data: [...pages.values()].flat() };
  }

  async send<Data>(method: 'POST' | 'PATCH', path: string, body: JsonObject): Promise<Reply<Data>> {
    const init = { ...this.#init, method, body: JSON.stringify(body) };
    const { status, data } = await requestJson(`${this.#root}/${path}`, init);
    return { status, data: data as Data };
  }
}

/** Through a proxy, links name GitHub itself. The token goes to no other origin, so such a link gives only its query. */
function nextPage(linkHeader: string | null, current: string): string | undefined {
  const link = /<([^<>]*)>;\s*rel="?next\b/.exec(linkHeader ?? '')?.[1];
  if (link === undefined) return undefined;
  const next = new URL(link, current);
  const { origin, search } = new URL(current);
  if (next.origin === origin) return next.href;
  if (next.search !== '' && next.search !== search) return new URL(next.search, current).href;
  throw adapterError(
    'ENGINE_ADAPTER_FAILED',
    `GitHubAdapter: the list goes on at ${next.origin}, where the token is not sent. Check config.base_url.`,
  );
}
