// Preloaded into a measured command: it leaves the process's own processor time and peak memory in a file.
import { writeFileSync } from 'node:fs';

const path = process.env.BENCH_USAGE_FILE;
// A process that the command starts must not overwrite the figures.
delete process.env.BENCH_USAGE_FILE;
if (path) process.on('exit', () => writeFileSync(path, JSON.stringify(process.resourceUsage())));
