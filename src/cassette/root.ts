import { hideRoot, restoreRoot } from '../support/portable-root.js';
import { mapStrings } from '../support/values.js';
import { type Content, textOf } from './bodies/stored-body.js';
import type { StoredResponse } from './format.js';
import type { SentRequest } from './session.js';

/** The request with the project root written as `<root>`. A URL's path is the service's own, and is left alone. */
export function hideRootInRequest(request: SentRequest, root: string | undefined): SentRequest {
  if (root === undefined) return request;
  const hide = (text: string): string => hideEncoded(hideRoot(text, root), root);
  const hideInBody = (body: Content): Content => {
    const text = textOf(body);
    return text === undefined ? body : hide(text);
  };
  return {
    method: request.method,
    url: request.url.replace(/\?.*/s, hide),
    headers: request.headers.map(([name, value]) => [name, hide(value)]),
    body: hideInBody(request.body),
  };
}

/** A reply may hold `<root>` by itself, as XML does, so only one that is marked gets the root back. */
export function hideRootInResponse(response: StoredResponse, root: string | undefined): StoredResponse {
  if (root === undefined || (response.body && 'base64' in response.body)) return response;
  let hasRoot = false;
  const hidden = mapStrings(response, (text) => {
    const escaped = text.replaceAll(/<root(!*)>/g, '<root$1!>');
    const portable = hideRoot(escaped, root);
    hasRoot ||= portable !== escaped;
    return portable;
  });
  return hasRoot ? { ...hidden, hasRoot } : response;
}

export function restoreRootInResponse(response: StoredResponse, root: string | undefined): StoredResponse {
  if (!response.hasRoot || root === undefined) return response;
  return mapStrings(response, (text) => restoreRoot(text, root).replaceAll(/<root(!*)!>/g, '<root$1>'));
}

function hideEncoded(text: string, root: string): string {
  if (!text.includes('%')) return text;
  const spellings = [encodeURIComponent(root), new URLSearchParams({ root }).toString().slice('root='.length)];
  return spellings.reduce((hidden, spelling) => hidden.replaceAll(spelling, '%3Croot%3E'), text);
}
