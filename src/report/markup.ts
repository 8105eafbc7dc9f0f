import { showControls, spellOut } from '../support/terminal-text.js';

/** HTML or XML that is ready to print. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
// Beside the usual four, `::` and `##[`: a report on standard output passes through a CI runner's log.
const SPECIAL = /[&<>"]|:(?=:)|#(?=#(?:vso)?\[)/g;

/** A template of HTML or XML in which every value is escaped, unless it is `Markup` already. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((text, part, index) => text + print(values[index - 1]) + part));
}

function print(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(print).join('');
  if (content === false || content === undefined) return '';
  return showControls(String(content))
    .replace(/[\ufffe\uffff]/g, spellOut)
    .replace(SPECIAL, (character) => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`);
}
