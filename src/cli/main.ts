import { runToExit } from './exit.js';
import { createProgram } from './program.js';

runToExit(() => createProgram().parseAsync());
