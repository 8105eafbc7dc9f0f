process.on('exit', () => require('node:fs').writeSync(2, `peak-kb ${process.resourceUsage().maxRSS}\n`));
