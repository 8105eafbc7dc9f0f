export type { CassetteOptions } from '../cassette/open-cassette.js';
export { type TestFlowOptions, testFlow } from './test-flow.js';
export { useCassettes } from './use-cassettes.js';
