/** The text with every quoted part blanked out, so that a search skips those and still gives true positions. */
export function maskQuotes(text: string): string {
  return text.replace(/'[^']*'|"[^"]*"/g, (quoted) => '_'.repeat(quoted.length));
}

export function splitOutsideQuotes(text: string, separator: string): string[] {
  let start = 0;
  return maskQuotes(text)
    .split(separator)
    .map(({ length }) => {
      const part = text.slice(start, start + length);
      start += length + separator.length;
      return part;
    });
}

/** What is between the outer quotes, or `undefined` for text that has none. */
export function insideQuotes(text: string): string | undefined {
  const isQuoted = text.length > 1 && (text[0] === "'" || text[0] === '"') && text.at(-1) === text[0];
  return isQuoted ? text.slice(1, -1) : undefined;
}
