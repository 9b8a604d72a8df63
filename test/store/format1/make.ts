// Writes the fixtures beside this file with release 0.1.0, which is commit faba5f9. CHECKOUT is that commit, built.
//
//   node --import tsx/esm test/store/format1/make.ts CHECKOUT
//
// A fixture holds the working folder as 0.1.0 left it: its inputs, `state`, and the results in `old`. `status.json` is
// what 0.1.0 said of the run, and `requests.json` what it asked of the target, without the token.
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'chai';
import { zipSync } from 'fflate';
import { createHome } from '../../support/harness.js';
import { csv, times } from '../../support/loads.js';
import { relayTo } from '../../support/relay.js';
import { startSource, startTarget } from './orgs.js';

const LOAD = 'run -o org -f memos.csv -s Memo__c';
const MIGRATE = 'run -o org --source-org source --root Account --child Contact --no-prompt --limit';

/** `killAt` matches the requests that hand a batch to the org. The process dies before it hears of the third. */
const FIXTURES = {
  finished: { commands: [LOAD] },
  cleaned: { commands: [LOAD, 'clean --no-prompt'] },
  'killed-bulk1': { commands: [`${LOAD} --serial --batch-size 10 --api bulk1`], killAt: /^POST \S+\/batch / },
  'killed-bulk2': { commands: [`${LOAD} --serial --batch-size 10 --api bulk2`], killAt: /^PATCH .*UploadComplete/s },
  migration: { commands: [`${MIGRATE} 2`, `${MIGRATE} 3`] },
  plan: { commands: ['plan -o org -f data'] },
};

function writeInputs(home) {
  const memos = times(50, (row) => `M${row},A${row % 3},${row === 4 ? 'bad' : 'ok'},${row + 1}.5`);
  home.write('memos.csv', csv('Name,Account__r.Ext__c,Code__c,Amount__c', memos));
  home.write('data/accounts.csv', 'Key,Name,Annual Revenue\n1,Acme,"1.200,50"\n2,Bolt,\n');
  home.write('data/contacts.csv', 'Last Name;Account Key;Birthdate\nLee;2;25.03.1980\nRay;1;01.02.1990\n');
}

/** A run names its input by its full path. */
function forgetFolder(home) {
  for (const path of globSync(home.path('state/runs/*/run.db'))) {
    const database = new DatabaseSync(path);
    database.prepare("UPDATE run SET json = replace(json, ?, '')").run(home.dir);
    database.exec('VACUUM');
    database.close();
  }
}

async function make(name, { commands, killAt }) {
  const home = createHome(resolve(process.argv[2], 'bin/run.js'));
  const bulkload = (command) => home.sf(`bulkload ${command} --json`);
  const [org] = [await startTarget(home), await startSource(home)];
  const requests = [];
  let [running, batches] = [undefined, 0];
  const recorded = await relayTo(home, org, async (asked, ask, { method, url, headers, body }) => {
    const kept = Object.entries(headers).filter(([header]) =>
      /^(content-(type|encoding)|accept|sforce-.*)$/.test(header),
    );
    requests.push({ method, url, headers: Object.fromEntries(kept), body: body.toString('base64') });
    const reply = await ask();
    if (killAt?.test(asked) && ++batches === 3) await (running.child.kill('SIGKILL'), running);
    return reply;
  });
  home.logIn(recorded);
  writeInputs(home);
  for (const command of commands) {
    const { code, signal, stdout } = await (running = bulkload(command));
    expect(signal ?? code, stdout).to.be.oneOf(killAt ? ['SIGKILL'] : [0, 68]);
  }
  const { result } = await bulkload('status');
  if (result) await bulkload('results --output-dir old');
  home.write('status.json', JSON.stringify(result ?? null).replaceAll(home.dir, ''));
  home.write('requests.json', JSON.stringify(requests));
  forgetFolder(home);

  const paths = globSync('**', { cwd: home.dir }).filter((path) => statSync(home.path(path)).isFile());
  const files = paths.map((path) => [path, readFileSync(home.path(path))]);
  for (const [path, content] of files)
    for (const secret of [home.dir, `${org.orgId.slice(0, 15)}!`])
      expect(content.includes(secret), path).to.equal(false);
  writeFileSync(new URL(`${name}.zip`, import.meta.url), zipSync(Object.fromEntries(files), { level: 9 }));
  await home.close();
}

for (const [name, fixture] of Object.entries(FIXTURES)) await make(name, fixture);
