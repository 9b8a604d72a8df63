import { execFileSync, execSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const project = fileURLToPath(new URL('..', import.meta.url));

/** `env` makes that `sf` find the plugin. */
export type Installation = { sf: string; env: Record<string, string> };

/**
 * `sf` and the packed plugin as users have them. Inside the checkout they would find its packages, and a linked plugin
 * makes `sf` load TypeScript, all of which changes the time and memory of every command.
 */
export function install(): Installation {
  const folder = mkdtempSync(join(tmpdir(), 'bulkload-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const run = (command: string, cwd: string): string => execSync(command, { cwd, stdio: 'pipe', encoding: 'utf8' });

  const cli = join(folder, 'cli');
  const { version } = JSON.parse(readFileSync(join(project, 'node_modules/@salesforce/cli/package.json'), 'utf8')) as {
    version: string;
  };
  mkdirSync(cli);
  writeFileSync(join(cli, 'package.json'), JSON.stringify({ dependencies: { '@salesforce/cli': version } }));
  run('npm install --ignore-scripts', cli);

  const tarball = run(`npm pack --silent --pack-destination "${folder}"`, project).trim().split('\n').at(-1) as string;
  const sf = join(cli, 'node_modules', '@salesforce', 'cli', 'bin', 'run.js');
  const env = { SF_DATA_DIR: join(folder, 'data'), SF_CACHE_DIR: join(folder, 'cache') };
  // "y" trusts the unsigned plugin.
  execFileSync(process.execPath, [sf, 'plugins', 'install', `file:${join(folder, tarball)}`], {
    env: { ...process.env, ...env, SF_DISABLE_TELEMETRY: 'true', SF_SKIP_NEW_VERSION_CHECK: 'true' },
    input: 'y\n',
    stdio: 'pipe',
  });
  return { sf, env };
}
