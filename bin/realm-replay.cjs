#!/usr/bin/env node
// CommonJS, because starting the ES module loader costs a tenth of a whole replay.
require('../dist/launch.cjs');
