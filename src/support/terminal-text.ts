// Control characters other than tab and newline, line separators, and the marks that reorder text.
const CONTROLS = /[^\P{Cc}\t\n]|[\u2028\u2029\p{Bidi_Control}]/gu;
// CI runners act on `##[` anywhere in a line, and on `::` after any indentation.
const BRACKET_COMMAND = /##(vso)?\[/g;
const COLON_COMMAND = /^([^\S\n]*)::/gm;

/** Text that a terminal or a CI log shows and does not act on. Newlines and tabs are kept. */
export function plainText(text: string): string {
  return plainFragment(text).replace(COLON_COMMAND, '$1\\::');
}

/** As `plainText`, for text that never starts a line. */
export function plainFragment(text: string): string {
  return showControls(text).replace(BRACKET_COMMAND, '##$1\\[');
}

/** Spells out each character that would move the cursor or reorder text, as `\u001b`. */
export function showControls(text: string): string {
  return text.replace(CONTROLS, spellOut);
}

export function spellOut(character: string): string {
  return character === '\r' ? '\\r' : `\\u${character.codePointAt(0)?.toString(16).padStart(4, '0')}`;
}

/** Follows `FORCE_COLOR` and `NO_COLOR`; otherwise colour is for terminals only. */
export function wantsColor(stream: { isTTY?: boolean }): boolean {
  const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
  if (FORCE_COLOR) return FORCE_COLOR !== '0' && FORCE_COLOR !== 'false';
  return !NO_COLOR && stream.isTTY === true && TERM !== 'dumb';
}
