import { tryParseJson } from '../support/try-parse-json.js';
import { isObject, type JsonObject } from '../support/values.js';

/** The last balanced `{…}` in a model's text that is a JSON object. One in a fenced block comes first. */
export function findAnswer(text: string): JsonObject | undefined {
  // Only a fence that starts a line counts, so one that is quoted inside a JSON string never does.
  const fenced = text.split(/^[ \t]*```/m).filter((_part, index) => index % 2 === 1);
  for (const part of [...fenced.reverse(), text]) {
    for (const { start, end } of outermostBraces(part).reverse()) {
      // Prose has braces too.
      const value = tryParseJson(part.slice(start, end));
      if (isObject(value)) return value;
    }
  }
  return undefined;
}

function outermostBraces(text: string): { start: number; end: number }[] {
  const spans: { start: number; end: number }[] = [];
  const open: number[] = [];
  let inString = false;
  for (let at = 0; at < text.length; at += 1) {
    const character = text[at];
    if (inString) {
      if (character === '\\') at += 1;
      // No JSON string holds a line break, so a stray quote in prose spoils only its own line.
      else inString = character !== '"' && character !== '\n';
    } else if (character === '"') {
      inString = open.length > 0;
    } else if (character === '{') {
      open.push(at);
    } else if (character === '}' && open.length > 0) {
      const start = open.pop() as number;
      while ((spans.at(-1)?.start ?? -1) > start) spans.pop();
      spans.push({ start, end: at + 1 });
    }
  }
  // An object that never closes is broken JSON, and a whole object inside it is a part of the answer, not the answer.
  const broken = open.find((start) => /^\{\s*"/.test(text.slice(start, start + 80))) ?? text.length;
  return spans.filter(({ start }) => start < broken);
}
