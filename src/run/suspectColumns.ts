import { ColumnProfile } from '../mapping/values/columnProfile.js';
import { refuseDoubts } from '../mapping/values/tableProfile.js';
import { unlessRefused } from '../model/errors.js';
import { eachRecord, readableFields } from '../rows/current/eachRecord.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';

/** Stops at a column with too many suspect cells, not counting those whose records hold that very text. */
export async function refuseSuspectColumns(rows: StepRows, org: ConnectedOrg): Promise<void> {
  const columns = rows.columns.filter(({ maySuspect }) => maySuspect);
  if (columns.length === 0) return;
  const fields = readableFields(columns);
  const isKnown = columns.map(() => new Uint8Array(rows.count));
  const compare = ({ cells, row }: { cells: string[]; row: number }, record: string[]): void =>
    columns.forEach((column, place) => {
      const at = fields.indexOf(column.field.name);
      isKnown[place][row] = Number(at >= 0 && record[at + 1] === column.read(cells).trim());
    });
  await unlessRefused(eachRecord(rows, org, { fields, isWanted: rows.isKept }, compare));

  const profiles = columns.map((column) => new ColumnProfile(rows.step, column, {}));
  await rows.file.scan(
    (cells, row, line) =>
      profiles.forEach((profile, place) =>
        profile.observe(isKnown[place][row] ? '' : columns[place].read(cells), line),
      ),
    rows.isKept,
  );
  refuseDoubts(profiles.flatMap((profile) => profile.tooManySuspects()));
}
