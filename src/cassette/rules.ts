/** Picks values by their dotted place in JSON data, or by a regular expression over text. */
export type Rule = { path: string } | { pattern: string | RegExp };

/** A rule's pattern, made to find every match whatever flags it came with. */
export function everyMatchOf(pattern: string | RegExp): RegExp {
  const { source, flags } = new RegExp(pattern);
  return new RegExp(source, `${flags.replace(/[gy]/g, '')}g`);
}

/** What `realm-replay.yaml` and the options of `withCassette` have in common. */
export interface CassetteSettings {
  /** Names of more environment variables that hold secrets. */
  secrets?: readonly string[] | undefined;
  /** Changing values, masked on both sides before matching. */
  volatile?: readonly Rule[] | undefined;
  /** Values, such as personal data, to treat as secrets. */
  redact?: readonly Rule[] | undefined;
  /** More request headers to compare. */
  matchHeaders?: readonly string[] | undefined;
  /** Hosts that are live while recording, never stored, and get an empty 204 in replay. */
  ignore?: readonly string[] | undefined;
  /** Hosts that always pass through. */
  allowHosts?: readonly string[] | undefined;
  /** Child processes and workers that may start in replay. */
  allowPrograms?: readonly string[] | undefined;
}
