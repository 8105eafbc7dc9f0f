export { type TestFlowOptions, testFlow } from './test-flow.js';
