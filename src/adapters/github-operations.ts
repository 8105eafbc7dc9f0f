import type { ServiceResponse } from '../engine/extensions.js';
import type { JsonObject } from '../support/values.js';
import { adapterError } from './adapter-error.js';
import type { RepositoryApi } from './github-api.js';
import { linkedIssues } from './github-linked-issues.js';

export type Operations = Record<string, (api: RepositoryApi, params: JsonObject) => Promise<ServiceResponse>>;

interface PullRequest {
  title: string;
  body: string | null;
  base: { ref: string };
  head: { sha: string };
  changed_files: number;
}

interface Comment {
  /** Null once the author's account is deleted. */
  user: { login: string } | null;
  body: string;
  created_at: string;
}

interface ReviewComment extends Comment {
  path: string;
  line?: number | null;
  original_line?: number | null;
}

const MOST_FILES_LISTED = 3000;
const FILE_NOT_FOUND =
  'File not found. Check the repo, the path and the ref, and that the token can read the repository.';

export const FETCH_OPERATIONS: Operations = {
  async get_pr_diff(api, params) {
    const path = `pulls/${segment(params, 'pr_number')}`;
    const { data: files } = await api.list<{ filename: string; patch?: string }>(`${path}/files`);
    const { status, data: pull } = await api.get<PullRequest>(path);
    if (files.length === MOST_FILES_LISTED && pull.changed_files > files.length) {
      const problem = `the pull request changes ${pull.changed_files} files, and GitHub lists only ${files.length}`;
      throw adapterError('ENGINE_ADAPTER_FAILED', `GitHubAdapter: ${problem}`);
    }
    const patches = files.map(({ filename, patch }) => `--- ${filename}\n${patch ?? '(binary file, not shown)'}`);
    const data = {
      diff_text: patches.join('\n\n'),
      pr_title: pull.title,
      base_branch: pull.base.ref,
      head_sha: pull.head.sha,
      files_changed: files.map(({ filename }) => filename),
      repo: params.repo,
    };
    return { status, data };
  },

  get_linked_issues: (api, params) => linkedIssues(api, segment(params, 'pr_number')),

  get_issue: (api, params) => api.get(`issues/${segment(params, 'issue_number')}`),

  async get_issue_comments(api, params) {
    const { status, data } = await api.list<Comment>(`issues/${segment(params, 'issue_number')}/comments`);
    return {
      status,
      data: data.map(({ user, body, created_at }) => ({ author: user?.login ?? null, body, created_at })),
    };
  },

  async get_file_contents(api, params) {
    const query = params.ref ? `?ref=${encodeURIComponent(String(params.ref))}` : '';
    const path = `contents/${segments(params, 'path')}${query}`;
    const { status, data } = await api.get<{ encoding?: string; content: string }>(path, FILE_NOT_FOUND);
    if (data.encoding !== 'base64') {
      throw adapterError('ENGINE_ADAPTER_FAILED', `GitHubAdapter: unsupported encoding: ${data.encoding}`);
    }
    return { status, data: { path: params.path, content: Buffer.from(data.content, 'base64').toString() } };
  },

  async get_pr_review_comments(api, params) {
    const { status, data } = await api.list<ReviewComment>(`pulls/${segment(params, 'pr_number')}/comments`);
    const comments = data.map(({ path, line, original_line, user, body }) => ({
      file: path,
      line: line ?? original_line ?? 0,
      author: user?.login ?? null,
      body,
    }));
    return { status, data: comments };
  },
};

export const CREATE_OPERATIONS: Operations = {
  post_comment: (api, params) => api.send('POST', `${issueOrPull(params)}/comments`, { body: params.body }),
  apply_labels: (api, params) => api.send('POST', `${issueOrPull(params)}/labels`, { labels: params.labels }),
};

export const UPDATE_OPERATIONS: Operations = {
  async set_pr_description(api, params) {
    const path = `pulls/${segment(params, 'pr_number')}`;
    const { status, data } = await api.send<PullRequest>('PATCH', path, { body: params.body });
    return { status, data: { ok: true, body: data.body } };
  },
};

/** The `repo` param as two path segments. */
export function repositoryPath(params: JsonObject): string {
  const path = segments(params, 'repo');
  if (/^[^/]+\/[^/]+$/.test(path)) return path;
  throw invalidParam(`repo must be owner/name, not '${params.repo}'`);
}

/** GitHub numbers issues and pull requests together, and comments on both as issues. */
function issueOrPull(params: JsonObject): string {
  const number = params.issue_number ?? params.pr_number;
  return `issues/${escapeSegment(required(number, 'issue_number or pr_number'), 'the number')}`;
}

function segment(params: JsonObject, name: string): string {
  return escapeSegment(required(params[name], name), name);
}

function segments(params: JsonObject, name: string): string {
  const parts = required(params[name], name).split('/');
  return parts.map((part) => escapeSegment(part, name)).join('/');
}

function escapeSegment(text: string, name: string): string {
  // A URL climbs at `..` even when the dots are escaped, which would reach another endpoint.
  if (text === '..' || (text === '.' && name !== 'path')) throw invalidParam(`${name} cannot hold '${text}'`);
  return encodeURIComponent(text);
}

function required(value: unknown, name: string): string {
  if (typeof value === 'number' || (typeof value === 'string' && value !== '')) return String(value);
  throw invalidParam(`${name} is required, as text or a number`);
}

function invalidParam(problem: string): Error {
  return adapterError('ADAPTER_VALIDATION_FAILED', `GitHubAdapter: ${problem}`);
}
