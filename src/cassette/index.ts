export { CassetteError } from './cassette-error.js';
export { type CassetteOptions, type Mode, withCassette } from './open-cassette.js';
export type { Problem } from './problem.js';
export type { Rule } from './rules.js';
