import { execFileSync, execSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const project = fileURLToPath(new URL('..', import.meta.url));

/** `env` makes that `sf` find the plugin. */
export type Installation = { sf: string; env: Record<string, string> };

/**
 * `sf` and the packed plugin as users have them. Inside the checkout they would find its packages, and a linked plugin
 * makes `sf` load TypeScript, all of which changes the time and memory of every command. A folder named by
 * `BENCH_INSTALLATION` is installed into once, and then used as it is.
 */
export function install(): Installation {
  const kept = process.env.BENCH_INSTALLATION;
  const folder = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), 'bulkload-bench-'));
  if (!kept) process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const cli = join(folder, 'cli');
  const sf = join(cli, 'node_modules', '@salesforce', 'cli', 'bin', 'run.js');
  const env = { SF_DATA_DIR: join(folder, 'data'), SF_CACHE_DIR: join(folder, 'cache') };
  if (existsSync(env.SF_DATA_DIR)) return { sf, env };

  const run = (command: string, cwd: string): string => execSync(command, { cwd, stdio: 'pipe', encoding: 'utf8' });
  const { version } = JSON.parse(readFileSync(join(project, 'node_modules/@salesforce/cli/package.json'), 'utf8')) as {
    version: string;
  };
  mkdirSync(cli, { recursive: true });
  writeFileSync(join(cli, 'package.json'), JSON.stringify({ dependencies: { '@salesforce/cli': version } }));
  run('npm install --ignore-scripts', cli);

  const tarball = run(`npm pack --silent --pack-destination "${folder}"`, project).trim().split('\n').at(-1) as string;
  installPlugin({ sf, env }, `file:${join(folder, tarball)}`);
  return { sf, env };
}

export function installPlugin({ sf, env }: Installation, name: string): void {
  execFileSync(process.execPath, [sf, 'plugins', 'install', name], {
    env: { ...process.env, ...env, SF_DISABLE_TELEMETRY: 'true', SF_SKIP_NEW_VERSION_CHECK: 'true' },
    // Trusts an unsigned plugin.
    input: 'y\n',
    stdio: 'pipe',
  });
}
