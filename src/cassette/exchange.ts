/** Names are in lower case. A repeated header, such as `set-cookie`, has a pair for each value. */
export type HeaderPairs = [name: string, value: string][];

/** Bodies are decompressed; an absent one is empty. */
export interface HttpRequest {
  method: string;
  url: string;
  headers: HeaderPairs;
  body: Buffer;
}

export interface HttpResponse {
  status: number;
  statusText: string;
  headers: HeaderPairs;
  body: Buffer;
}

/** One HTTP call, apart from any client or file format. */
export interface Exchange {
  request: HttpRequest;
  /** Absent when the call failed before a reply began. */
  response?: HttpResponse;
}
