import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { Field } from '../../salesforce/describe.js';
import type { KeyFault } from '../current/recordKeys.js';
import type { Pass } from './pass.js';
import { RoundOutcomes } from './roundOutcomes.js';
import type { Selection } from './roundPicker.js';
import { slotsOf, type Slot } from './slots.js';

/** One line of a batch, on its way through a round's stages. */
export class Line {
  /** One for each slot. */
  public values: string[];
  /** All its rows, for a record that the file names more than once. */
  public carried?: number[];
  /** It goes without some lookups, which the second pass fills in. */
  public isUnlinked = false;
  /** Where the round has read its records: those that the line's key names. Absent if it has no key, or a faulty one. */
  public matches?: string[][];
  public keyFault?: KeyFault;
  /** The one of them: its Id, and then its fields. */
  public record?: string[];
  /** The same, or else one whose key differs only in case, which some orgs may take for it. */
  public likelyRecord?: string[];
  /** The currency that the record's earlier rows give it. */
  public currency?: string;

  /** Takes the first row that it carries, with its cells and its place in the user's file. */
  public constructor(
    public row: number,
    public cells: string[],
    public fileLine: number,
  ) {
    this.values = cells;
  }
}

/** Takes a round's lines, and fills in, fails or settles some. */
export type RoundStage = {
  /** Lines come in file order. False takes the line out of the round, and its rows must then have an outcome. */
  take(line: Line): boolean;
};

/** What a stage is made from. It may read the rows and ask the org before the first line comes. */
export type RoundScope = {
  pass: Pass;
  org: ConnectedOrg;
  selection: Selection;
  slots: Slot[];
  outcomes: RoundOutcomes;
  /** A line starts at this row. */
  isFirst: (row: number) => boolean;
  /** Some line carries this row. */
  isDue: (row: number) => boolean;
};

const [CARRIED, FIRST] = [1, 2];

/** `needsId` says for which lookups the parents must be known by Id. */
export function scopeOf(
  pass: Pass,
  selection: Selection,
  org: ConnectedOrg,
  needsId: (field: Field) => boolean,
): RoundScope {
  const roles = new Uint8Array(pass.rows.count);
  for (const record of selection.repeats.values()) for (const row of record.rows) roles[row] = CARRIED;
  selection.firstRows.forEach((row) => (roles[row] = FIRST));
  return {
    pass,
    org,
    selection,
    slots: slotsOf(pass, needsId),
    outcomes: new RoundOutcomes(pass),
    isFirst: (row) => roles[row] === FIRST,
    isDue: (row) => roles[row] > 0,
  };
}

/** Gives the first rows of the lines that every stage has taken. */
export async function passThrough(
  stages: RoundStage[],
  { pass, selection, isFirst }: RoundScope,
): Promise<Uint32Array> {
  let count = 0;
  await pass.rows.file.scan((cells, row, fileLine) => {
    const line = new Line(row, cells, fileLine);
    for (const stage of stages) if (!stage.take(line)) return;
    selection.firstRows[count++] = row;
  }, isFirst);
  return selection.firstRows.subarray(0, count);
}
