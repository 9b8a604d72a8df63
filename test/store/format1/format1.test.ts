import { globSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'chai';
import { cancel, clean, connectionTo, loaderFor, loadPlan, resume, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { csv, errorOf, expectOrgToAgree, readResults, times } from '../../support/loads.js';
import { redescribed } from '../../support/relay.js';
import { openFixture } from './fixtures.js';
import { startSource } from './orgs.js';

describe('what 0.1.0 stored', () => {
  const home = useHome({ perTest: true });
  const insert = (org, content, step) => loadPlan(home, org, [{ content, ...step }]);
  /** The fixture's memos without the first, with a new one, and with two columns swapped. */
  const overlapping = () =>
    `${home.read('memos.csv').replace(/^M0,.*\n/m, '')}New,A0,ok,1.5\n`.replace(/^(.*?),(.*?),/gm, '$2,$1,');

  function inDatabase(path, use) {
    const database = new DatabaseSync(path);
    try {
      return use((sql) => database.prepare(sql).all());
    } finally {
      database.close();
    }
  }
  const versionOf = (path) => inDatabase(path, (ask) => ask('PRAGMA user_version')[0].user_version);

  for (const name of ['finished', 'killed-bulk1', 'killed-bulk2', 'migration']) {
    it(`opens with the same status and results: ${name}`, async () => {
      const { old } = await openFixture(home, name);
      const { steps, rows, ...report } = await loaderFor(home).writeResults({ folder: home.path('out') });
      const { steps: oldSteps, rows: oldRows, ...oldReport } = old;
      expect(report).to.deep.include(oldReport);
      expect([rows.skipped, steps.length]).to.deep.equal([0, oldSteps.length]);
      expect(rows).to.include(oldRows);
      for (const [index, { rows: counts, ...step }] of oldSteps.entries()) {
        expect(steps[index]).to.deep.include(step);
        expect(steps[index].rows).to.include(counts);
        const now = readResults(home, step.name);
        for (const [outcome, were] of Object.entries(readResults(home, step.name, 'old'))) {
          expect(now[outcome], outcome).to.have.length(were.length);
          were.forEach((row, place) => expect(now[outcome][place]).to.include(row));
        }
      }
    });
  }

  it('has its result files replaced without a question', async () => {
    const { old } = await openFixture(home, 'finished');
    await loaderFor(home).writeResults({ folder: home.path('old') });
    expect(readResults(home, 'Memo__c', 'old').failed[0].sf__Run).to.equal(old.runId);
  });

  it('stays in format 1, unchanged, when its upgrade fails half-way', async () => {
    const { old } = await openFixture(home, 'finished');
    const path = home.path('state/runs', old.runId, 'run.db');
    const tables = inDatabase(path, (ask) => ask("SELECT name FROM sqlite_schema WHERE type = 'table'"));
    const contents = () => inDatabase(path, (ask) => tables.map(({ name }) => ask(`SELECT * FROM ${name}`)));
    const before = contents();
    // The run's record has been rewritten by the time that its tally is.
    inDatabase(path, (ask) => ask("CREATE TRIGGER fault BEFORE INSERT ON tally BEGIN SELECT raise(ABORT, 'cut'); END"));
    expect((await errorOf(loaderFor(home).status())).message).to.include('cut');
    expect([versionOf(path), contents()]).to.deep.equal([1, before]);

    inDatabase(path, (ask) => ask('DROP TRIGGER fault'));
    expect((await loaderFor(home).status()).rows).to.include(old.rows);
    expect([path, home.path('state/index.db')].map(versionOf)).to.deep.equal([2, 2]);
  });

  it('is refused, and left alone, when a later release has written it', async () => {
    const { old } = await openFixture(home, 'finished');
    const path = home.path('state/runs', old.runId, 'run.db');
    inDatabase(path, (ask) => ask('PRAGMA user_version = 99'));
    expect([(await errorOf(loaderFor(home).status())).name, versionOf(path)]).to.deep.equal(['NewerFormatError', 99]);
  });

  it('is retried from a corrected file that 0.1.0 wrote', async () => {
    const { org, old } = await openFixture(home, 'finished');
    home.write('old/Memo__c-failed.csv', home.read('old/Memo__c-failed.csv').replace(',bad,', ',ok,'));
    const { state, files } = await retry(home, org, old, { fixedFolder: home.path('old') });
    expect([state, org.count('Memo__c')]).to.deep.equal(['succeeded', 50]);
    expectOrgToAgree(org, files);
  });

  for (const api of ['bulk1', 'bulk2']) {
    for (const losesLast of [false, true]) {
      const doubt = `a batch on ${api} that the org ${losesLast ? 'never got' : 'has saved'}`;
      it(`resumes exactly, with ${doubt}`, async () => {
        const { org, old } = await openFixture(home, `killed-${api}`, { losesLast });
        expect([old.state, org.count('Memo__c')]).to.deep.equal(['stopped', losesLast ? 19 : 29]);
        expect(old.rows.unknown).to.be.at.least(10);
        const { rows, files } = await resume(home, org, old);
        expect(rows).to.include({ succeeded: 49, failed: 1 });
        expectOrgToAgree(org, files);
        expect(org.records('Memo__c').map(({ Name, Amount__c }) => `${Name} ${Amount__c}`)).to.have.members(
          times(50, (row) => `M${row} ${row + 1}.5`).toSpliced(4, 1),
        );
      });

      it(`is cancelled exactly, with ${doubt}`, async () => {
        const { org, old } = await openFixture(home, `killed-${api}`, { losesLast });
        const { state, rows, files } = await cancel(home, org, old);
        expect([state, rows.unknown, rows.succeeded]).to.deep.equal(['cancelled', 0, losesLast ? 19 : 29]);
        expectOrgToAgree(org, files);
      });
    }
  }

  describe('before the guard against repeats', () => {
    for (const isCleaned of [false, true]) {
      it(`is known row by row${isCleaned ? ', also once this release has cleaned it' : ''}`, async () => {
        const { org, old } = await openFixture(home, 'finished');
        if (isCleaned) expect((await clean(home, old)).cleaned).to.deep.equal([old.runId]);
        expect((await errorOf(insert(org, overlapping()))).message).to.include(`48 from run ${old.runId}`);
        const { rows, files } = await insert(org, overlapping(), { repeats: 'skip' });
        expect(rows).to.include({ succeeded: 1, failed: 1, skipped: 48 });
        for (const { sf__Id, Name } of files.skipped) expect(org.record(sf__Id).Name).to.equal(Name);
      });
    }

    it('is known row by row while it is unfinished', async () => {
      const { org, old } = await openFixture(home, 'killed-bulk1');
      const { name, message } = await errorOf(insert(org, overlapping(), { repeats: 'skip' }));
      expect([name, message.includes(old.runId)]).to.deep.equal(['UnfinishedRunError', true]);
    });

    it('stops no other load when the org has lost one of its fields', async () => {
      const { org } = await openFixture(home, 'finished');
      const changed = await redescribed(home, org, 'Memo__c', (memo) => {
        memo.fields = memo.fields.filter(({ name }) => name !== 'Code__c');
      });
      expect((await insert(changed, 'Name,Account__r.Ext__c\nNew,A0\n')).state).to.equal('succeeded');
    });

    it('is known by its whole file, in any order, where 0.1.0 has cleaned it', async () => {
      const { org } = await openFixture(home, 'cleaned');
      const [header, ...rows] = home.read('memos.csv').trim().split('\n');
      const reversed = csv(header, rows.reverse());
      expect((await errorOf(insert(org, reversed))).name).to.equal('RepeatedInsertError');
      expect((await errorOf(insert(org, reversed, { repeats: 'skip' }))).message).to.include('49 of these 50 rows');
      expect(org.count('Memo__c')).to.equal(49);
    });
  });

  for (const isCleaned of [false, true]) {
    it(`has a record map by which a migration updates what it made${isCleaned ? ', also after clean' : ''}`, async () => {
      const [{ org }, source] = [await openFixture(home, 'migration'), await startSource(home)];
      const made = org.records('Contact').map(({ Id }) => Id);
      expect(made).to.have.length(6);
      if (isCleaned) expect((await clean(home, {})).cleaned).to.have.length(2);
      source.update(
        'Contact',
        source.records('Contact').map(({ Id }) => ({ Id, Title: 'Changed' })),
      );
      const migration = { root: { object: 'Account', limit: 4 }, children: [{ object: 'Contact' }] };
      const { state } = await loaderFor(home, org).run({ migration, source: connectionTo(source) }, { noPrompt: true });
      expect([state, org.count('Account'), org.count('Contact')]).to.deep.equal(['succeeded', 3 + 4, 8]);
      expect(made.map((id) => org.record(id).Title)).to.deep.equal(times(6, () => 'Changed'));
      expect(globSync(home.path('state/maps/*.db')).map(versionOf)).to.deep.equal([2]);
    });
  }

  it('has a plan file that runs as it is', async () => {
    const { org } = await openFixture(home, 'plan');
    expect((await loaderFor(home, org).run({ planFile: home.path('bulkload.json') })).state).to.equal('succeeded');
    const people = org.records('Contact').map(({ LastName, Birthdate, AccountId }) => {
      const { Name, AnnualRevenue } = org.record(AccountId);
      return [LastName, Birthdate, Name, AnnualRevenue];
    });
    expect(people).to.have.deep.members([
      ['Lee', '1980-03-25', 'Bolt', null],
      ['Ray', '1990-02-01', 'Acme', 1200.5],
    ]);
  });
});
