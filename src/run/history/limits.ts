import { isReadable } from '../../mapping/comparing/sameValue.js';
import { unlessRefused } from '../../model/errors.js';
import { readAccess } from '../../rows/current/access.js';
import { masterFieldsOf } from '../../rows/current/leftToCascade.js';
import { messages } from '../../rows/current/messages.js';
import { blindNote, unreadableNote } from '../../rows/current/readRound.js';
import { mainPass } from '../../rows/rounds/pass.js';
import type { StepRows } from '../../rows/stepRows.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';

/** What the Recycle Bin is documented to hold for each licence. */
const SURELY_IN_THE_BIN = 5000;

/** The org purges a junction record from the Recycle Bin as its second master is deleted. */
export const junctionLimitsOf = (rows: StepRows): string[] =>
  new Set(masterFieldsOf(rows)).size > 1 ? [messages.getMessage('note.bothMasters', [rows.step.name])] : [];

/** What undo could not take back of a step. Whoever has switched it off needs no telling. */
export async function undoLimitsOf(rows: StepRows, { client }: ConnectedOrg): Promise<string[]> {
  const { step, object, count } = rows;
  if (step.undo === false || step.operation === 'insert' || count === 0) return [];
  if (step.operation === 'hardDelete') return [messages.getMessage('note.hardDelete', [step.name])];

  const fields = [...new Set(mainPass(rows).columns.map(({ field }) => field))];
  const names = fields.filter(isReadable).map(({ name }) => name);
  const { refusal, hidden = [] } = (await unlessRefused(readAccess(client, object, names))) ?? {};
  if (refusal !== undefined) return step.matchOn ? [] : [blindNote(rows, refusal)];
  if (step.operation === 'delete') {
    if (object.undeletable === false) return [messages.getMessage('note.noRecycleBin', [step.name, object.name])];
    const bin = count > SURELY_IN_THE_BIN ? 'note.fullRecycleBin' : 'note.recycleBin';
    return [messages.getMessage(bin, [step.name]), ...junctionLimitsOf(rows)];
  }
  const unreadable = [...fields.filter((field) => !isReadable(field)).map(({ name }) => name), ...hidden];
  return unreadable.length > 0 ? [unreadableNote(rows, unreadable)] : [];
}
