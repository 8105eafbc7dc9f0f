import type { Change } from '../changes.js';
import { isChanged, piecesOf, type Room, type Row, rowsOf, sideOf } from '../diff-rows.js';
import { type Markup, markup } from '../markup.js';
import type { Difference } from '../model.js';
import type { Piece } from '../word-diff.js';
import { count, KIND_LABELS, listSome, pathBesideKind, shorten, wholeCharacter } from '../wording.js';

export interface NumberedChange extends Change {
  /** The id of the element that shows its diff. */
  id: string;
}

const ROOM: Room = { lines: 6, margin: 400, size: 200_000 };

/** A change in one line, which links to its diff. */
export function overviewItem({ id, difference, fixtures }: NumberedChange): Markup {
  return markup`<li data-summarises="${id}">${kindBadge(difference)}<a href="#${id}">${place(difference)}</a>
<span class="grow">${firstLine(difference.message)} ${glimpse(difference)}</span>
<span class="muted">${count(fixtures.length, 'fixture')}</span></li>\n`;
}

/** A change with its diff, side by side. */
export function changeInFull({ id, difference, fixtures }: NumberedChange): Markup {
  const rows = rowsOf(difference, ROOM);
  const others = fixtures.slice(1).map(({ name }) => `“${shorten(name, 100)}”`);
  const oneSided = difference.expected === undefined || difference.actual === undefined;
  return markup`<article class="change" id="${id}" data-change="${id}" data-kind="${difference.kind}" tabindex="-1">
<h3>${kindBadge(difference)}${place(difference)}${difference.stale && markup`<span class="badge stale">needs a new recording</span>`}</h3>
<p class="message">${shorten(difference.message, 20_000)}</p>
${rows.length > 0 && (oneSided ? singleColumn(rows, difference) : sideBySide(rows))}
${others.length > 0 && markup`<p class="muted">The same change is in ${listSome(others, 5)}.</p>`}
</article>\n`;
}

/** A change whose diff another fixture shows. */
export function changeInBrief({ id, difference, fixtures }: NumberedChange): Markup {
  return markup`<article class="change" data-change="${id}" data-kind="${difference.kind}">
<h3>${kindBadge(difference)}${place(difference)}</h3>
<p>${firstLine(difference.message)} ${glimpse(difference)}</p>
<p><a href="#${id}">Shown in full under “${shorten(fixtures[0]?.name ?? '', 100)}”</a></p>
</article>\n`;
}

function kindBadge({ kind }: Difference): Markup {
  return markup`<span class="badge kind ${kind}">${KIND_LABELS[kind]}</span>`;
}

function place(difference: Difference): Markup {
  const [step, path] = [difference.step, pathBesideKind(difference)];
  return markup`<span class="place"><b>${step ?? 'The run'}</b>${path && markup` <code>${shorten(path, 200)}</code>`}</span>`;
}

function firstLine(message: string): string {
  return cut(message.split('\n', 1)[0] ?? '', 160);
}

/** The first words that changed, and whether more did. */
function glimpse(difference: Difference): Markup | undefined {
  const pieces = piecesOf(difference);
  const start = pieces.findIndex(({ kind }) => kind !== 'same');
  const end = start + (pieces[start]?.kind === 'removed' && pieces[start + 1]?.kind === 'added' ? 2 : 1);
  const edit = pieces.slice(start, end).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  if (edit.length === 0) return undefined;
  const shown = edit.map(({ kind, text }) => markup`${mark({ kind, text: cut(text.trim(), 48) })} `);
  const hasMore = pieces.slice(end).some(({ kind }) => kind !== 'same');
  return markup`<span class="glimpse">${shown}</span>${hasMore && markup`<span class="muted">and more</span>`}`;
}

function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, wholeCharacter(text, most))}…` : text;
}

function sideBySide(rows: Row[]): Markup {
  const body = rows.map((row) =>
    'note' in row
      ? markup`<tr class="note"><td colspan="2">${row.note}</td></tr>\n`
      : markup`<tr>${cell(row.pieces, 'removed')}${cell(row.pieces, 'added')}</tr>\n`,
  );
  return markup`<table class="diff paired"><thead><tr><th scope="col">Before</th><th scope="col">After</th></tr></thead>
<tbody>${body}</tbody></table>`;
}

function singleColumn(rows: Row[], { actual }: Difference): Markup {
  const [title, side] = actual === undefined ? (['Before', 'removed'] as const) : (['After', 'added'] as const);
  const body = rows.map((row) => 'pieces' in row && markup`<tr>${cell(row.pieces, side)}</tr>`);
  return markup`<table class="diff"><thead><tr><th scope="col">${title}</th></tr></thead><tbody>${body}</tbody></table>`;
}

function cell(pieces: Piece[], side: 'removed' | 'added'): Markup {
  const own = sideOf(pieces, side);
  const style = own.length === 0 ? 'absent' : isChanged(pieces) ? side : 'same';
  return markup`<td class="${style}">${own.map(mark)}</td>`;
}

function mark({ kind, text }: Piece): Markup {
  if (kind === 'same') return markup`${text}`;
  return kind === 'removed' ? markup`<del>${text}</del>` : markup`<ins>${text}</ins>`;
}
