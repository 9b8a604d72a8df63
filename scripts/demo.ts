// Loads a shuffled, skewed sample into a practice org, in a temporary sf home that it deletes afterwards.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import chalk from 'chalk';

const PLUGIN = fileURLToPath(new URL('../bin/run.js', import.meta.url));

const home = mkdtempSync(join(tmpdir(), 'bulkload-demo-'));
const env = {
  ...process.env,
  HOME: home,
  USERPROFILE: home,
  SF_BULKLOAD_DIR: join(home, 'state'),
  SF_USE_GENERIC_UNIX_KEYCHAIN: 'true',
  SF_DISABLE_LOG_FILE: 'true',
};

const announce = (command: string): void => console.log(chalk.bold(`\n$ sf bulkload ${command}`));
const argumentsOf = (command: string): string[] => [PLUGIN, 'bulkload', ...command.split(' ')];

async function show(command: string): Promise<void> {
  announce(command);
  const [code] = (await once(
    spawn(process.execPath, argumentsOf(command), { cwd: home, env, stdio: 'inherit' }),
    'close',
  )) as [number];
  if (code !== 0) throw new Error(`The command exited ${code}.`);
}

const SIMULATE = 'simulate --sample-dir samples';
announce(SIMULATE);
const org = spawn(process.execPath, argumentsOf(SIMULATE), { cwd: home, env, stdio: ['ignore', 'pipe', 'inherit'] });
const stopped = once(org, 'close');
try {
  const [ready] = (await Promise.race([once(org.stdout, 'data'), stopped])) as [unknown];
  if (org.exitCode !== null) throw new Error('The practice org did not start.');
  console.log(String(ready).split('\n')[0]);
  await show('plan --target-org practice --file samples/memos.csv');
  await show('analyze --target-org practice');
  await show('run --target-org practice');
  await show('results --output-dir out');
  console.log(
    `\n${readFileSync(join(home, 'out', 'Memo__c-success.csv'), 'utf8')
      .split('\n', 3)
      .join('\n')}\n...`,
  );
  console.log('\nThe org was a model, with its clock running 20 times faster.');
} finally {
  org.kill();
  await stopped;
  rmSync(home, { recursive: true, force: true, maxRetries: 3 });
}
