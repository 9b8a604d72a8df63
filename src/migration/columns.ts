import { CLEAR } from '../mapping/columns/binding.js';
import { hasRecord } from '../model/outcome.js';
import type { Column, RowKey, StepRows } from '../rows/stepRows.js';
import type { OrgSchema } from '../salesforce/describe.js';
import { linkToDocuments } from './files/linkToDocuments.js';
import { adaptStatusSteps } from './statusSteps.js';
import { fieldOf } from './template.js';

/** In the step of new person accounts, the column with the source's Id of each one's contact. */
export const PERSON_CONTACT_KEY = 'Source Contact Id';

/** Ends the header of a column that holds such Ids. */
export const PERSON_SUFFIX = ' (person)';

const TEXT_TYPES = /^(string|textarea|encryptedstring|phone|url|picklist|multipicklist|combobox)$/;

/** The Bulk API takes a bare #N/A for null. With a space it is text, and the org trims it. */
export const asCell = (value: string): string => (value === CLEAR ? ` ${value}` : value);

/** Makes the columns of a migration's steps differ from those of a file, in the ways that they must. */
export async function adaptColumns(steps: StepRows[], schema: OrgSchema): Promise<void> {
  for (const column of steps.flatMap(({ columns }) => columns)) {
    if (TEXT_TYPES.test(column.field.type)) keepAsItIs(column);
    else if (column.column.endsWith(PERSON_SUFFIX)) await findByAccount(column, schema);
  }
  await adaptStatusSteps(steps);
  await linkToDocuments(steps, schema);
}

/** An org's text is data, even where it looks like a spreadsheet's error or a picklist's label. */
function keepAsItIs(column: Column): void {
  const convert = column.valueOf.bind(column);
  column.valueOf = (cells, row) => {
    const text = column.read(cells);
    return text === '' ? convert(cells, row) : text;
  };
}

/** No result tells the Id of a new person account's contact, so the org is asked once the account is saved. */
async function findByAccount(column: Column, schema: OrgSchema): Promise<void> {
  const [{ rows }] = column.parents;
  const place = rows.header.indexOf(PERSON_CONTACT_KEY);
  const key: RowKey = { of: (cells) => cells[place], match: (value) => value };
  const accounts = await rows.indexBy(key);
  const contact = await schema.describe('Contact');
  const contactOf = column.valueOf.bind(column);

  column.parents = [{ rows, key }];
  column.lookup = { object: contact, by: fieldOf(contact, 'AccountId') };
  column.valueOf = (cells, row) => {
    const value = contactOf(cells, row);
    const account = typeof value === 'string' ? accounts.last(value) : -1;
    return account >= 0 && hasRecord(rows.outcomes.byRow[account]) ? rows.outcomes.idOf(account) : value;
  };
}
