import { type Place, UserError } from './user-error.js';

const MB = 1024 * 1024;

export interface SizeLimit {
  subject: string;
  bytes: number;
}

export const DOCUMENT_LIMIT: SizeLimit = { subject: 'a workflow, config or fixture', bytes: 32 * MB };
export const BODY_LIMIT: SizeLimit = { subject: 'one body', bytes: 64 * MB };
export const CASSETTE_LIMIT: SizeLimit = { subject: 'a cassette', bytes: 256 * MB };
export const NESTING_LIMIT = 200;

export function tooLarge(limit: SizeLimit, place: Partial<Place> = {}): UserError {
  return new UserError(`This is over the size limit for ${limit.subject}, ${limit.bytes / MB} MB.`, {
    ...place,
    fix: 'Use less data, or split it.',
  });
}

export function tooDeep(place: Partial<Place> = {}): UserError {
  return new UserError(`This is over the nesting limit, ${NESTING_LIMIT} levels.`, {
    ...place,
    fix: 'Flatten the data.',
  });
}
