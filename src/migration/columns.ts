import { CLEAR } from '../mapping/columns/binding.js';
import { CLEAR_AS_TEXT } from '../mapping/values/clearAsText.js';
import { markMasked } from '../masking/maskedColumns.js';
import { looksLikeId } from '../model/ids.js';
import { hasRecord } from '../model/outcome.js';
import type { Column, StepRows } from '../rows/stepRows.js';
import { type ObjectDescribe, type OrgSchema } from '../salesforce/describe.js';
import { adaptStatusSteps } from './statusSteps.js';
import { fieldOf } from './template.js';

/** In the step of new person accounts, the column with the source's Id of each one's contact. */
export const PERSON_CONTACT_KEY = 'Source Contact Id';

/** Ends the header of a column that holds such Ids. */
export const PERSON_SUFFIX = ' (person)';

export const TEXT_TYPES = /^(string|textarea|encryptedstring|phone|url|picklist|multipicklist|combobox)$/;

export const asCell = (value: string): string => (value === CLEAR ? CLEAR_AS_TEXT : value);

/** Makes the columns of a migration's steps differ from those of a file, in the ways that they must. */
export async function adaptColumns(steps: StepRows[], schema: OrgSchema, masked: string[]): Promise<void> {
  markMasked(steps, masked);
  for (const column of steps.flatMap(({ columns }) => columns)) {
    if (TEXT_TYPES.test(column.field.type)) keepAsItIs(column);
    else if (column.column.endsWith(PERSON_SUFFIX)) await findByAccount(column, schema);
    else if (column.field.name === 'ContentDocumentId') await findByVersion(column, schema);
  }
  await adaptStatusSteps(steps);
}

/** An org's text is data, even where it looks like a spreadsheet's error or a picklist's label. */
function keepAsItIs(column: Column): void {
  const convert = column.valueOf.bind(column);
  column.valueOf = (cells, row) => {
    const text = column.read(cells);
    return text === '' ? convert(cells, row) : text;
  };
}

/** No result tells the Id of a new person account's contact. */
async function findByAccount(column: Column, schema: OrgSchema): Promise<void> {
  const [{ rows }] = column.parents;
  const place = rows.header.indexOf(PERSON_CONTACT_KEY);
  column.parents = [{ rows, key: { of: (cells) => cells[place], match: (value) => value } }];
  await findBySavedId(column, column.parents[0], await schema.describe('Contact'), 'AccountId');
}

/** A link names the row that uploads its file, and no result tells that file's document. */
async function findByVersion(column: Column, schema: OrgSchema): Promise<void> {
  const parent = column.parents.find(({ rows }) => rows.object.name === 'ContentVersion');
  if (parent) await findBySavedId(column, parent, await schema.describe('ContentDocument'), 'LatestPublishedVersionId');
}

/** Once the row that `column` names is saved, the org is asked for the record of `object` that has its Id in `by`. */
async function findBySavedId(
  column: Column,
  { rows, key }: Column['parents'][number],
  object: ObjectDescribe,
  by: string,
): Promise<void> {
  const index = await rows.indexBy(key);
  const keyOf = column.valueOf.bind(column);
  column.lookup = { object, by: fieldOf(object, by) };
  column.valueOf = (cells, row) => {
    const value = keyOf(cells, row);
    const parent = typeof value === 'string' ? index.last(key.match(value)) : -1;
    const id = parent >= 0 && hasRecord(rows.outcomes.byRow[parent]) ? rows.outcomes.idOf(parent) : '';
    // What a dry run has saved has no Id to ask for.
    return looksLikeId(id) ? id : value;
  };
}
