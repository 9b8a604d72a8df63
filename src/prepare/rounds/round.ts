import { Messages } from '@salesforce/core';
import { BATCH_LIMITS } from '../../salesforce/bulk/bulkApi.js';
import { csvLine } from '../../salesforce/bulk/csv.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { Work } from '../../schedule/work.js';
import type { Manifest } from '../../store/journal.js';
import { CREATED, Fate, OutcomeList, UNLINKED } from '../../store/outcome.js';
import { WireFile } from '../../store/wireFile.js';
import { KeyCollector, type LockColumn } from '../locking/keyCollector.js';
import type { LockPlan } from '../locking/lockPlan.js';
import { adoptFreeSuspects, type Suspect } from '../locking/suspects.js';
import { LineMaker } from './lineMaker.js';
import { mergeRows } from './mergeRows.js';
import type { Pass } from './pass.js';
import type { Selection } from './roundPicker.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

/** Rows that are ready to send: converted, checked, their parents resolved and their locks known. */
export type Round = {
  pass: Pass;
  work: Work;
  /** Bytes of all lines, and the most that one batch may hold beside its header. */
  bytes: { all: number; batch: number };
  lockColumns: LockColumn[];
  /** Records that automation may lock, and whether the rows are grouped by them. */
  suspects: Suspect[];
  bodyOf(firstRows: number[]): Buffer;
  manifestOf(firstRows: number[]): Manifest;
  dispose(): void;
};

const MOST_FAILURES_IN_A_COMMIT = 10_000;

/** Rows that cannot be sent get their outcome here. Without a `wirePath` it is a preview, from which nothing can be sent. */
export async function prepareRound(
  pass: Pass,
  selection: Selection,
  locks: LockPlan,
  org: ConnectedOrg,
  wirePath?: string,
): Promise<Round> {
  const { rows } = pass;
  const isPreview = wirePath === undefined;
  const roles = new Uint8Array(rows.count);
  const [CARRIED, FIRST] = [1, 2];
  for (const record of selection.repeats.values()) for (const row of record.rows) roles[row] = CARRIED;
  for (const row of selection.firstRows) roles[row] = FIRST;

  const maker = await LineMaker.of(pass, org, {
    needsId: (field) => isPreview || locks.needsId(field),
    isPreview,
    isWanted: (row) => roles[row] > 0,
  });
  const header = csvLine(maker.slots.map(({ name }) => name));
  const bytes = { all: 0, batch: BATCH_LIMITS.bytes - Buffer.byteLength(header) };
  const collector = new KeyCollector(pass, locks, maker.slots, isPreview);
  const wire = isPreview ? undefined : new WireFile(wirePath, rows.count);
  const carried = new Map<number, number[]>();
  const unlinked = new Uint8Array(rows.count);
  let failures = new OutcomeList();
  let lines = 0;

  const fail = (row: number, error: string): void => {
    failures.add(
      row,
      Fate.failed | (rows.ledger.outcomes[row] & (CREATED | UNLINKED)),
      '',
      pass.isLinking ? linkingError(error) : error,
    );
    if (failures.rows.length < MOST_FAILURES_IN_A_COMMIT) return;
    rows.ledger.commit(failures);
    failures = new OutcomeList();
  };
  const addLine = (row: number, values: string[], cells: string[], isUnlinked: boolean): void => {
    const text = csvLine(values);
    wire?.append(row, text);
    bytes.all += wire ? 0 : text.length;
    collector.add(row, values, cells);
    if (isUnlinked) unlinked[row] = 1;
    selection.firstRows[lines++] = row;
  };
  const prepareRow = (cells: string[], row: number, line: number): void => {
    const record = selection.repeats.size > 0 ? selection.repeats.get(row) : undefined;
    if (record) {
      const merged = mergeRows(rows, maker, record, selection.isCut(row), fail);
      if (merged) carried.set(row, merged.rows);
      if (merged) addLine(row, merged.values, cells, merged.isUnlinked);
      return;
    }
    const values = maker.valuesOf(cells, row, line, selection.isCut(row));
    if (typeof values === 'string') fail(row, values);
    else addLine(row, values, cells, maker.leftUnlinked);
  };

  try {
    await rows.file.scan(prepareRow, (row) => roles[row] === FIRST);
    rows.ledger.commit(failures);
    wire?.seal();
    const firstRows = selection.firstRows.subarray(0, lines);
    const { lockColumns, suspects } = await collector.finish(org, firstRows);
    const averageBytes = Math.ceil(bytes.all / lines);
    bytes.all += wire?.size ?? 0;
    const work = {
      rows: firstRows,
      keys: lockColumns.map(({ keys }) => keys),
      bytesOf: (row: number) => wire?.bytesOf(row) ?? averageBytes,
    };
    adoptFreeSuspects(work, suspects, locks.automation);

    return {
      pass,
      work,
      bytes,
      lockColumns,
      suspects,
      bodyOf: (batch) => (wire as WireFile).join(header, batch),
      manifestOf: (batch) => ({
        rows: batch,
        merged: Object.fromEntries(
          batch.filter((row) => carried.has(row)).map((row) => [row, carried.get(row) as number[]]),
        ),
        unlinked: batch.filter((row) => unlinked[row]),
        isLinking: pass.isLinking,
      }),
      dispose: () => wire?.remove(),
    };
  } catch (error) {
    wire?.remove();
    throw error;
  }
}

/** Says that the record is in the org, since a failed row usually means that it is not. */
export const linkingError = (error: string): string => `${error} ${messages.getMessage('row.savedWithoutLinks')}`;
