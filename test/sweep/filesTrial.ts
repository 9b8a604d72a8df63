// A migration with files under seeded faults, killed at random moments. The invariant: the target's records end with
// the same files as the source's, and no file is there twice.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { seededRandom } from '../../src/simulator/random.js';
import { addFiles, filesOfRecords, migration } from '../migration/withFiles.js';

const [FILES, KILLS, MOST_COMMANDS] = [10, 3, 20];

const UPLOAD_FAULTS = [
  ...['dropBefore', 'dropAfter', 'serverError', 'serverErrorAfter', 'halfReply'].map((kind) => ({ kind })),
  { kind: 'landLate', seconds: 0.1 },
];

export async function runFilesTrial(home, seed) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const faults = [{ ...pick(UPLOAD_FAULTS), on: 'upload', rate: 0.2, times: 4 }];
  const prod = await home.startOrg(
    { seed, faults: [{ kind: 'halfReply', on: 'download', nth: 2 }] },
    { alias: 'prod' },
  );
  const dev = await home.startOrg({ seed, faults, clockSkewSeconds: pick([0, -900, 900]) }, { alias: 'dev' });
  addFiles(prod, FILES);
  home.write('files.json', JSON.stringify({ migration }));

  try {
    const run = 'run --source-org prod -o dev --plan files.json --no-prompt';
    for (let commands = 0, command = run; command; commands++) {
      expect(commands).to.be.below(MOST_COMMANDS);
      const running = home.bulkload(`${command} --json`, { env: { SF_BULKLOAD_PATIENCE: '2' } });
      const [org, kind] = commands === 0 && random() < 0.5 ? [prod, 'download'] : [dev, 'upload'];
      if (commands < KILLS) void org.when(kind, 1 + Math.floor(random() * 6)).then(() => running.child.kill('SIGKILL'));
      const { code, signal, result, stdout, stderr } = await running;
      expect(signal ?? code, stdout + stderr).to.be.oneOf(['SIGKILL', 0, 68, 69]);
      if (result?.rows.unknown > 0) {
        // By then a lost request has landed, or never will.
        await sleep(200);
        dev.passTime(700);
      }
      command = code === 0 ? undefined : code === 68 && result.rows.unknown === 0 ? 'retry --no-prompt' : 'resume';
    }
    expect((await home.bulkload(`${run} --json`)).result.batches).to.equal(0);
    expect(filesOfRecords(dev)).to.deep.equal(filesOfRecords(prod));
    expect(dev.records('ContentVersion')).to.have.length(FILES);
  } catch (error) {
    throw Object.assign(error, { message: `seed ${seed}: files with ${JSON.stringify(faults)}\n${error.message}` });
  } finally {
    await Promise.all([prod.close(), dev.close()]);
  }
}
