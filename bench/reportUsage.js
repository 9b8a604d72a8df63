// Preloaded into a measured command: it leaves the process's own processor time and peak memory in a file.
import { readFileSync, writeFileSync } from 'node:fs';

const path = process.env.BENCH_USAGE_FILE;
// A process that the command starts must not overwrite the figures.
delete process.env.BENCH_USAGE_FILE;

function usage() {
  const figures = process.resourceUsage();
  // On Linux maxRSS starts at the size of the parent, which here holds a whole org.
  if (process.platform === 'linux')
    figures.maxRSS = Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
  return figures;
}

if (path) process.on('exit', () => writeFileSync(path, JSON.stringify(usage())));
