/** A stretch of text, and what is to take its place. */
export interface Span {
  start: number;
  end: number;
  text: string;
}

export type Finder<S extends Span = Span> = (text: string) => S[];

/** Where spans overlap the longest wins, and no part of any is left. */
export function replaceSpans(text: string, spans: Span[]): string {
  let result = '';
  let done = 0;
  for (const span of spans.sort(byPlace)) {
    if (span.end <= done && span.start < done) continue;
    result += text.slice(done, Math.max(done, span.start)) + span.text;
    done = span.end;
  }
  return result + text.slice(done);
}

/** The spans that touch none of `taken`. Both lists are in order of place. */
export function apartFrom<S extends Span>(taken: Span[], spans: S[]): S[] {
  let next = 0;
  return spans.filter((span) => {
    while ((taken[next]?.end ?? Infinity) <= span.start) next += 1;
    return (taken[next]?.start ?? Infinity) >= span.end;
  });
}

export function withoutOverlaps<S extends Span>(spans: S[]): S[] {
  let done = 0;
  return spans.sort(byPlace).filter((span) => {
    if (span.start < done) return false;
    done = span.end;
    return true;
  });
}

export function spanOf(match: RegExpExecArray, text: string): Span {
  return { start: match.index, end: match.index + match[0].length, text };
}

export function byPlace(one: Span, other: Span): number {
  return one.start - other.start || other.end - one.end;
}
