import { hideRootInText, restoreRoot } from '../support/portable-root.js';
import { mapStrings } from '../support/values.js';
import { textOf } from './bodies/stored-body.js';
import type { StoredResponse } from './format.js';
import type { SentRequest } from './session.js';

/** The request with the project root written as `<root>`. A URL's path is the service's own, and is left alone. */
export function hideRootInRequest(request: SentRequest, root: string | undefined): SentRequest {
  if (root === undefined) return request;
  const hide = (text: string): string => hideRootInText(text, root);
  const text = textOf(request.body);
  return {
    method: request.method,
    url: request.url.replace(/\?.*/s, hide),
    headers: request.headers.map(([name, value]) => [name, hide(value)]),
    body: text === undefined ? request.body : hide(text),
  };
}

/** A reply that was changed is marked, so that replay need not search all the others. */
export function hideRootInResponse(response: StoredResponse, root: string | undefined): StoredResponse {
  if (root === undefined) return response;
  let hasRoot = false;
  const hide = (text: string): string => {
    const portable = hideRootInText(text, root);
    hasRoot ||= portable !== text;
    return portable;
  };
  const { headers, body } = response;
  const hidden = mapStrings({ headers, ...(body && !('base64' in body) && { body }) }, hide);
  return hasRoot ? { ...response, ...hidden, hasRoot } : response;
}

export function restoreRootInResponse(response: StoredResponse, root: string | undefined): StoredResponse {
  return response.hasRoot && root !== undefined ? restoreRoot(response, root) : response;
}
