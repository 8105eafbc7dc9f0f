import { existsSync, realpathSync } from 'node:fs';
import { format, parse, resolve } from 'node:path';
import { UserError } from '../../support/user-error.js';
import { writeFiles } from '../../support/write-files.js';
import { serializeCassette } from '../cassette-file.js';
import { cassetteFromExchanges, type ImportedExchange } from '../from-exchanges.js';
import type { CassetteSettings } from '../rules.js';
import { Secrets } from '../secrets/secrets.js';
import { convertCall } from './convert-call.js';
import type { ForeignCall } from './foreign.js';
import { readForeignFile } from './foreign-file.js';

export interface ImportResult {
  out: string;
  calls: number;
  warnings: string[];
}

const LONGEST_SUMMARY = 120;

/** Turns a HAR file, or a cassette of vcrpy, Ruby VCR or nock, into one of ours, with its secrets removed. */
export async function importCassette(
  file: string,
  out?: string,
  settings: CassetteSettings = {},
): Promise<ImportResult> {
  const source = resolve(file);
  const { calls, lineOf } = readForeignFile(source);
  const target = targetOf(source, out);
  const exchanges: ImportedExchange[] = [];
  const notes: [call: ForeignCall, text: string][] = [];
  const secrets = new Secrets(settings);
  for (const call of calls) {
    let exchange: ImportedExchange | string;
    try {
      exchange = convertCall(call);
    } catch (cause) {
      if (!(cause instanceof UserError)) throw cause;
      const problem = `Call ${numberOf(call)} cannot be imported. ${cause.message}`;
      throw new UserError(problem, { file: source, line: lineOf(call.path), cause });
    }
    if (typeof exchange === 'string') {
      // Its secrets may be echoed by the calls that are kept.
      const { request, response } = call;
      secrets.learnExchange({
        request: { ...request, body: Buffer.from(request.body ?? '') },
        ...(response && { response: { ...response, statusText: '', body: Buffer.from(response.body ?? '') } }),
      });
      notes.push([call, `is left out: ${exchange}.`]);
      continue;
    }
    exchanges.push(exchange);
    if (exchange.missingBody) {
      notes.push([
        call,
        "matches nothing: the file lacks the request's body. Add its 'body' and remove 'missingBody'.",
      ]);
    }
  }
  writeFiles([{ file: target, content: serializeCassette(cassetteFromExchanges(exchanges, secrets)) }]);
  const warnings = notes.map(([call, text]) => `Call ${numberOf(call)} (${summaryOf(call, secrets)}) ${text}`);
  return { out: target, calls: exchanges.length, warnings: calls.length > 0 ? warnings : ['The file holds no calls.'] };
}

function targetOf(source: string, out: string | undefined): string {
  const { dir, name } = parse(source);
  const target = out === undefined ? format({ dir, name, ext: '.cassette.json' }) : resolve(out);
  if (!existsSync(target)) return target;
  if (realpathSync(target) === realpathSync(source)) {
    throw new UserError('This is the file to import, which would be lost.', {
      file: target,
      fix: 'Give --out another path.',
    });
  }
  if (out !== undefined) return target;
  throw new UserError('This file already exists.', { file: target, fix: 'To replace it, name it with --out.' });
}

function numberOf({ path }: ForeignCall): number {
  return Number(path.at(-1)) + 1;
}

function summaryOf({ request }: ForeignCall, secrets: Secrets): string {
  const { protocol, host, pathname } = new URL(request.url);
  const address = host === '' ? protocol : secrets.cleanToShow(`${protocol}//${host}${pathname}`);
  return `${request.method.toUpperCase()} ${address.slice(0, LONGEST_SUMMARY)}`;
}
