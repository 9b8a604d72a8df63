// Loads a shuffled, skewed sample into a practice org, loads it again with a few rows changed, and undoes that.
// All happens in a temporary sf home, which is deleted afterwards.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import chalk from 'chalk';

const PLUGIN = fileURLToPath(new URL('../bin/run.js', import.meta.url));
const SIMULATE = 'simulate --sample-dir . --sample-rows 50000';
const LOAD = '-o practice -f memos.csv -s Memo__c -i Ext__c';

const home = mkdtempSync(join(tmpdir(), 'bulkload-demo-'));
const env = {
  ...process.env,
  HOME: home,
  USERPROFILE: home,
  SF_BULKLOAD_DIR: join(home, 'state'),
  SF_USE_GENERIC_UNIX_KEYCHAIN: 'true',
  SF_DISABLE_LOG_FILE: 'true',
};

const tell = (...lines: string[]): void => console.log(chalk.cyan(`\n${lines.join('\n')}`));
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

function renameEveryHundredthMemo(): void {
  const path = join(home, 'memos.csv');
  writeFileSync(path, readFileSync(path, 'utf8').replace(/^Memo \d+00(?=,)/gm, '$& (draft)'));
}

tell('The org is a model on this computer, with its clock running 20 times faster.');
announce(SIMULATE);
const org = spawn(process.execPath, argumentsOf(SIMULATE), { cwd: home, env, stdio: ['ignore', 'pipe', 'inherit'] });
const stopped = once(org, 'close');
// Ctrl-C reaches the commands too. Outliving them lets this process clean up.
process.on('SIGINT', () => {});
try {
  const [ready] = (await Promise.race([once(org.stdout, 'data'), stopped])) as [unknown];
  if (org.exitCode !== null) throw new Error('The practice org did not start.');
  console.log(String(ready).split('\n')[0]);

  tell(
    '1. A load with no lock failure.',
    '   The memos are in random order, and four accounts have a quarter of them.',
    "   Sent as they come, parallel batches would fail on each other's locks.",
  );
  await show(`run ${LOAD}`);

  tell('2. A second load sends only what changed.', '   One memo in a hundred now has another name in the file.');
  renameEveryHundredthMemo();
  await show(`diff ${LOAD} --skip-unchanged`);
  await show(`run ${LOAD} --skip-unchanged`);

  tell('3. That was a mistake. An undo puts the old names back.');
  await show('undo --no-prompt');
} finally {
  org.kill();
  await stopped;
  rmSync(home, { recursive: true, force: true, maxRetries: 3 });
}
