import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const inProject = (...path: string[]): string => join(fileURLToPath(new URL('..', import.meta.url)), ...path);

export type Installation = { sf: string; plugin: string };

/**
 * `sf` and the plugin as users have them, each with its own dependencies. In a checkout they would share some and repeat
 * others, and `sf` would load TypeScript, all of which changes the time and memory of every command.
 */
export function install(): Installation {
  const [cli, plugin] = [inProject('tmp', 'bench', 'cli'), inProject('tmp', 'bench', 'plugin')];
  const run = (command: string, cwd: string): unknown => execSync(command, { cwd, stdio: 'pipe' });
  const lock = readFileSync(inProject('package-lock.json'), 'utf8');
  const stamp = join(plugin, 'installed-lock.json');

  for (const name of ['package.json', 'package-lock.json', 'lib', 'messages']) {
    rmSync(join(plugin, name), { recursive: true, force: true });
    cpSync(inProject(name), join(plugin, name), { recursive: true });
  }
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== lock) {
    const { version } = (JSON.parse(lock) as { packages: Record<string, { version: string }> }).packages[
      'node_modules/@salesforce/cli'
    ];
    mkdirSync(cli, { recursive: true });
    writeFileSync(join(cli, 'package.json'), JSON.stringify({ dependencies: { '@salesforce/cli': version } }));
    run('npm install --ignore-scripts', cli);
    run('npm ci --omit=dev --ignore-scripts', plugin);
    writeFileSync(stamp, lock);
  }
  run(`oclif manifest "${plugin}"`, plugin);
  return { sf: join(cli, 'node_modules', '@salesforce', 'cli', 'bin', 'run.js'), plugin };
}
