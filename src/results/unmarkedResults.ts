import { createHash } from 'node:crypto';
import { type ReportedOutcome, reportedOutcomeOf } from '../model/outcome.js';
import { RESULT_COLUMNS } from '../model/resultFile.js';
import { openCsvFile } from '../source/csvFile.js';
import type { StateFolder } from '../store/stateFolder.js';
import { findInSteps, type StoredStep } from '../store/storedSteps.js';

const FIRST_FORMAT = RESULT_COLUMNS.slice(0, RESULT_COLUMNS.indexOf('sf__Run')).join();

type Content = { lines: Set<number | undefined>; digest: string };

/** 0.1.0 kept no digests of its result files. One holds nobody's work if a stored run has just those cells. */
export async function isAsARunHasIt(
  state: StateFolder,
  path: string,
  step: string,
  outcome: ReportedOutcome,
): Promise<boolean> {
  const content = await contentOf(path).catch(() => undefined);
  if (!content) return false;
  const holder = await findInSteps(
    state,
    async (each) => (each.step.name === step && (await holds(each, content, outcome))) || undefined,
  );
  return holder === true;
}

async function contentOf(path: string): Promise<Content | undefined> {
  const file = await openCsvFile(path, { encoding: 'utf-8', delimiter: 'COMMA' });
  if (file.resultColumns.join() !== FIRST_FORMAT) return undefined;
  const [lines, hash] = [new Set<number | undefined>(), createHash('sha256').update(JSON.stringify(file.header))];
  await file.read((cells, _, result) => {
    lines.add(result?.line);
    hash.update(JSON.stringify([result?.line, cells]));
  });
  return { lines, digest: hash.digest('hex') };
}

async function holds(
  { store, index, stored }: StoredStep,
  content: Content,
  outcome: ReportedOutcome,
): Promise<boolean> {
  const own = (cells: string[]): string[] => cells.filter((_, at) => stored.header[at].toLowerCase() !== 'sf__id');
  const hash = createHash('sha256').update(JSON.stringify(own(stored.header)));
  const { byRow } = store.outcomes(index);
  let lacksAFailure = false;
  await store.rowFile(stored).scan((cells, row, line) => {
    if (content.lines.has(line)) hash.update(JSON.stringify([line, own(cells)]));
    else lacksAFailure ||= outcome === 'failed' && reportedOutcomeOf(byRow[row]) === outcome;
  });
  return !lacksAFailure && hash.digest('hex') === content.digest;
}
