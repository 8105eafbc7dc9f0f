import type { Secrets } from '../cassette/secrets/secrets.js';
import { displayPath } from '../support/paths.js';
import { lineAt } from '../support/read-text.js';
import { UserError } from '../support/user-error.js';
import type { FileContent } from './save-together.js';

/** Why these files must not be saved, if a long piece of a secret is left in one. */
export function fragmentIn(files: readonly FileContent[], secrets: Secrets): UserError | undefined {
  for (const { file, content } of files) {
    const [fragment] = secrets.findFragments(content);
    if (!fragment) continue;
    const line = lineAt(content, fragment.start);
    const step = [...content.slice(0, fragment.start).matchAll(/(?:step_id: |"step": ")([\w.-]+)/g)].at(-1)?.[1];
    const place = `${displayPath(file)}:${line}${step ? `, in step '${step}'` : ''}`;
    return new UserError(`${fragment.length} characters of the secret ${fragment.name} would be left at ${place}.`, {
      fix: "Something cut the secret short, such as a 'truncate' filter. Keep the secret out of that text.",
    });
  }
  return undefined;
}
