import type { ServiceResponse } from '../engine/extensions.js';
import type { JsonObject } from '../support/values.js';
import { adapterError } from './adapter-error.js';
import { type JsonReply, requestJson } from './request-json.js';

const NOT_FOUND = 'Resource not found. Check the repo and the number, and that the token can read the repository.';

export interface Reply<Data> extends ServiceResponse {
  data: Data;
}

/** The part of GitHub's REST API that lies under one repository, for one call of the adapter. */
export class RepositoryApi {
  readonly #root: string;
  readonly #init: RequestInit;

  constructor(baseUrl: string, repo: string, init: RequestInit) {
    this.#root = `${baseUrl}/repos/${repo}`;
    this.#init = init;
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
      url = nextPage(reply.headers.get('link'), url);
    }
    return { status, data: [...pages.values()].flat() };
  }

  async send<Data>(method: 'POST' | 'PATCH', path: string, body: JsonObject): Promise<Reply<Data>> {
    const init = { ...this.#init, method, body: JSON.stringify(body) };
    const { status, data } = await requestJson(`${this.#root}/${path}`, init);
    return { status, data: data as Data };
  }
}

/** A link to another origin is not followed, because the token would go with it. */
function nextPage(linkHeader: string | null, current: string): string | undefined {
  const link = /<([^<>]*)>;\s*rel="?next\b/.exec(linkHeader ?? '')?.[1];
  if (link === undefined) return undefined;
  const next = new URL(link, current);
  return next.origin === new URL(current).origin ? next.href : undefined;
}
