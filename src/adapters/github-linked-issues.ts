import type { ServiceResponse } from '../engine/extensions.js';
import type { RepositoryApi } from './github-api.js';

const LINKED_ISSUES_QUERY = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 100, after: $after) {
        nodes { number repository { nameWithOwner } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

interface Reply {
  repository: { pullRequest: { closingIssuesReferences: Page } };
}

interface Page {
  nodes: { number: number; repository: { nameWithOwner: string } }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/**
 * The issues that a pull request closes, as the REST API gives them. Only GraphQL knows of the link: REST ignores the
 * `pr` filter that Realm sends, and lists every open issue. That request is kept for a stand-in with no GraphQL.
 */
export async function linkedIssues(api: RepositoryApi, pull: string): Promise<ServiceResponse> {
  const issues: unknown[] = [];
  for (let after: string | null = null; ; ) {
    const reply: Reply | undefined = await api.query<Reply>(LINKED_ISSUES_QUERY, { number: Number(pull), after });
    if (!reply) return api.list(`issues?pr=${pull}`);
    const { nodes, pageInfo }: Page = reply.repository.pullRequest.closingIssuesReferences;
    for (const { number, repository } of nodes) {
      issues.push((await api.of(repository.nameWithOwner).get(`issues/${number}`)).data);
    }
    if (!pageInfo.hasNextPage || pageInfo.endCursor === after) return { status: 200, data: issues };
    after = pageInfo.endCursor;
  }
}
